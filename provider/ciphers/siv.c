/*
 * LEA-n-SIV. A message is an init, an update without output for each piece of AAD, and one update
 * for the text. Decryption checks the tag in that update.
 */
#include "modes/siv.h"

#include <string.h>

#include "ciphers/dispatch.h"

enum stage {
    OPEN_TO_AAD,
    SEALED,
    OPENED,
    FORGED
};

struct siv_context {
    struct lea_context common;
    struct lea_siv siv;
    uint8_t tag[LEA_SIV_TAG_SIZE]; /* the one made, if SEALED, or else the one to expect */
    enum stage stage;
    bool expects_tag;
    bool repeats; /* for `openssl speed`: each update is a message */
};
LEA_CHECK_CONTEXT(struct siv_context);

static struct siv_context *siv_of(struct lea_context *context)
{
    return (struct siv_context *)context;
}

static enum lea_reason siv_init(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                                size_t iv_size)
{
    struct siv_context *self = siv_of(context);

    (void)iv, (void)iv_size;
    if (key != NULL)
        lea_siv_set_key(&self->siv, context->provider->backend, key, context->key_size);
    lea_siv_start(&self->siv);
    self->stage = OPEN_TO_AAD;
    context->lost_input = LEA_R_NONE;
    return LEA_R_NONE;
}

static enum lea_reason take_text(struct siv_context *self, uint8_t *out, const uint8_t *in,
                                 size_t size)
{
    if (self->common.lost_input != LEA_R_NONE)
        return self->common.lost_input;
    if (!self->common.encrypting && !self->expects_tag)
        return LEA_R_SIV_NO_TAG;

    const enum lea_status status = self->common.encrypting
                                       ? lea_siv_seal(&self->siv, out, in, size, self->tag)
                                       : lea_siv_open(&self->siv, out, in, size, self->tag);

    if (status == LEA_SIV_TOO_MUCH)
        return lea_lose_input(&self->common, LEA_R_SIV_TOO_MUCH);
    self->stage = self->common.encrypting ? SEALED : status == LEA_OK ? OPENED : FORGED;
    self->expects_tag = self->repeats && !self->common.encrypting;
    return lea_reason_for(status);
}

/* A message whose text never came is an empty one, so a tag is never left unchecked. */
static enum lea_reason siv_final(struct lea_context *context, uint8_t *out, size_t *written,
                                 size_t capacity)
{
    struct siv_context *self = siv_of(context);

    (void)out, (void)capacity;
    *written = 0;
    if (self->stage == OPEN_TO_AAD)
        return take_text(self, NULL, NULL, 0);
    if (self->stage == FORGED)
        return LEA_R_TAG_MISMATCH;
    return context->lost_input;
}

/* As with AES, NULL input asks for the final, even in an update. */
static enum lea_reason siv_update(struct lea_context *context, uint8_t *out, size_t *written,
                                  size_t capacity, const uint8_t *in, size_t size)
{
    struct siv_context *self = siv_of(context);

    if (in == NULL)
        return siv_final(context, out, written, capacity);
    if (self->stage != OPEN_TO_AAD && !self->repeats)
        return lea_lose_input(context, LEA_R_SIV_OUT_OF_ORDER);
    if (out == NULL) {
        const enum lea_reason reason = lea_reason_for(lea_siv_add_aad(&self->siv, in, size));

        return lea_count_output(lea_lose_input(context, reason), written, size);
    }
    return lea_count_output(take_text(self, out, in, size), written, size);
}

static enum lea_reason siv_get_param(struct lea_context *context, enum lea_param_id id,
                                     OSSL_PARAM *param)
{
    const struct siv_context *self = siv_of(context);

    if (id == LEA_PARAM_TAG_LENGTH)
        return lea_answer_number(param, sizeof self->tag);
    if (id != LEA_PARAM_TAG)
        return lea_get_common_param(context, id, param);
    if (self->stage != SEALED)
        return LEA_R_TAG_NOT_READY;
    if (param->data != NULL && param->data_size != sizeof self->tag)
        return LEA_R_BAD_TAG_LENGTH;
    return lea_answer_octets(param, self->tag, sizeof self->tag);
}

static enum lea_reason set_tag(struct siv_context *self, const OSSL_PARAM *param)
{
    if (self->common.encrypting) /* AES ignores it too */
        return LEA_R_NONE;
    if (lea_param_octets(param) == NULL)
        return LEA_R_BAD_PARAMETER;
    if (param->data_size != sizeof self->tag)
        return LEA_R_BAD_TAG_LENGTH;
    /* The final must not vouch for a tag that came too late to be checked. */
    if (self->stage != OPEN_TO_AAD && !self->repeats)
        return LEA_R_SIV_OUT_OF_ORDER;
    memmove(self->tag, param->data, sizeof self->tag);
    self->expects_tag = true;
    return LEA_R_NONE;
}

static enum lea_reason siv_set_param(struct lea_context *context, enum lea_param_id id,
                                     const OSSL_PARAM *param)
{
    size_t value = 0;

    if (id == LEA_PARAM_TAG)
        return set_tag(siv_of(context), param);
    if (id != LEA_PARAM_SPEED)
        return lea_set_common_param(context, id, param);
    if (!lea_param_read_number(param, &value))
        return LEA_R_BAD_PARAMETER;
    siv_of(context)->repeats = value == 1;
    return LEA_R_NONE;
}

#define SIV_SHARED                                                                                 \
    LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_KEYLEN), LEA_DESCRIBE_OCTETS(OSSL_CIPHER_PARAM_AEAD_TAG)

static const OSSL_PARAM siv_gettable[] = {
    SIV_SHARED,
    LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_AEAD_TAGLEN),
    OSSL_PARAM_END,
};

static const OSSL_PARAM siv_settable[] = {
    SIV_SHARED,
    LEA_DESCRIBE_UINT(OSSL_CIPHER_PARAM_SPEED),
    OSSL_PARAM_END,
};

const struct lea_family lea_siv_family = {
    .mode = EVP_CIPH_SIV_MODE,
    .block_size = 1,
    .key_count = 2,
    .aead = true,
    .custom_iv = true,
    .gettable = siv_gettable,
    .settable = siv_settable,
    .context_size = sizeof(struct siv_context),
    .init = siv_init,
    .update = siv_update,
    .final = siv_final,
    .cipher = siv_update,
    .get_param = siv_get_param,
    .set_param = siv_set_param,
};

LEA_DEFINE_ENTRY_POINTS(siv)
