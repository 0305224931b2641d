/* LEA-n-GCM: the life of its IV and its tag. */

#include <string.h>

#include "ciphers/dispatch.h"
#include "ciphers/gcm_context.h"
#include "lea/names.h"

static struct lea_gcm_context *gcm_of(struct lea_context *context)
{
    return (struct lea_gcm_context *)context;
}

static void gcm_set_defaults(struct lea_context *context)
{
    gcm_of(context)->min_tag_size = context->provider->min_tag_size;
}

static enum lea_reason gcm_init(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                                size_t iv_size)
{
    struct lea_gcm_context *self = gcm_of(context);
    const struct lea_provider *provider = context->provider;

    if (iv != NULL) {
        if (!lea_gcm_is_iv_size(iv_size))
            return LEA_R_BAD_IV_LENGTH;
        /* A constant size spares the usual IV a call. */
        if (iv_size == LEA_GCM_USUAL_IV_SIZE)
            memmove(self->iv, iv, LEA_GCM_USUAL_IV_SIZE);
        else
            memmove(self->iv, iv, iv_size);
        context->iv_size = iv_size;
        context->iv_was_used = false;
        self->iv_state = LEA_IV_IS_WAITING;
        self->iv_is_random = false;
    }
    if (key != NULL) {
        lea_gcm_set_key(&self->gcm, provider->backend, provider->ghash, key, context->key_size);
        self->tls.records = 0;
        /* A decryption begins again under the new key, unless `iv` is already the next one's. */
        if (self->iv_state == LEA_IV_IS_IN_USE)
            self->iv_state = self->tls.has_fixed_iv ? LEA_IV_IS_SPENT : LEA_IV_IS_WAITING;
    }
    return LEA_R_NONE;
}

/* Encrypting without an IV draws one. It needs at least 96 bits (SP 800-38D, 8.2.2). */
static enum lea_reason ensure_iv(struct lea_gcm_context *self)
{
    if (self->iv_state != LEA_IV_IS_MISSING)
        return LEA_R_NONE;
    if (!self->common.encrypting)
        return LEA_R_NO_IV;
    if (self->common.iv_size < LEA_GCM_USUAL_IV_SIZE)
        return LEA_R_IV_TOO_SHORT_TO_DRAW;

    const enum lea_reason reason =
        self->common.provider->edition->draw_iv(self->iv, self->common.iv_size);

    if (reason == LEA_R_NONE) {
        self->iv_is_random = true;
        self->iv_state = LEA_IV_IS_WAITING;
    }
    return reason;
}

/* Begins the message, if it hasn't begun. One that began as a decryption has its sender's IV. */
static enum lea_reason enter_message(struct lea_gcm_context *self)
{
    if (self->iv_state == LEA_IV_IS_IN_USE)
        return self->common.encrypting && !self->began_encrypting ? LEA_R_IV_SPENT : LEA_R_NONE;
    if (self->iv_state == LEA_IV_IS_SPENT)
        return LEA_R_IV_SPENT;

    const enum lea_reason reason = ensure_iv(self);

    return reason == LEA_R_NONE ? lea_gcm_use_iv(self) : reason;
}

/* Input with nowhere to go is AAD. */
static enum lea_reason gcm_update(struct lea_context *context, uint8_t *out, size_t *written,
                                  size_t capacity, const uint8_t *in, size_t size)
{
    struct lea_gcm_context *self = gcm_of(context);

    (void)capacity;
    if (self->tls.header.is_set)
        return lea_gcm_tls_crypt_record(self, out, written, in, size);

    enum lea_reason reason = enter_message(self);

    if (reason != LEA_R_NONE)
        return reason;
    if (out == NULL)
        reason = lea_reason_for(lea_gcm_add_aad(&self->gcm, in, size));
    else
        reason = lea_reason_for(lea_gcm_crypt(&self->gcm, self->common.encrypting, out, in, size));
    /* After any other refusal the caller can still end the message, with all that it has given. */
    if (reason == LEA_R_AAD_AFTER_TEXT)
        return lea_lose_input(context, reason);
    return lea_count_output(reason, written, size);
}

/*
 * A tag that is too short is refused here and not when it is set: Node.js aborts if a tag of 4 or 8
 * bytes can't be set, which would let any sender stop the process.
 */
static enum lea_reason verify_tag(struct lea_gcm_context *self)
{
    if (self->tag_size == 0)
        return LEA_R_NO_TAG;
    if (self->tag_size < self->min_tag_size)
        return LEA_R_TAG_TOO_SHORT;
    self->iv_state = LEA_IV_IS_SPENT;
    return lea_reason_for(lea_gcm_verify_tag(&self->gcm, self->tag, self->tag_size));
}

static enum lea_reason gcm_final(struct lea_context *context, uint8_t *out, size_t *written,
                                 size_t capacity)
{
    struct lea_gcm_context *self = gcm_of(context);

    (void)capacity;
    /* A header announced a record that never came. */
    if (self->tls.header.is_set)
        return lea_gcm_tls_crypt_record(self, out, written, NULL, 0);

    const enum lea_reason reason = enter_message(self);

    if (reason != LEA_R_NONE)
        return reason;
    if (context->lost_input != LEA_R_NONE)
        return context->lost_input;
    if (!context->encrypting)
        return verify_tag(self);
    self->iv_state = LEA_IV_IS_SPENT;
    lea_gcm_make_tag(&self->gcm, self->tag);
    self->tag_size = LEA_GCM_TAG_SIZE;
    self->has_made_tag = true;
    return LEA_R_NONE;
}

/* NULL input asks for the final. An opened TLS record counts in full here, as in AES-GCM. */
static enum lea_reason gcm_cipher(struct lea_context *context, uint8_t *out, size_t *written,
                                  size_t capacity, const uint8_t *in, size_t size)
{
    if (in == NULL)
        return gcm_final(context, out, written, capacity);
    return lea_count_output(gcm_update(context, out, written, capacity, in, size), written, size);
}

/* The size of the caller's buffer says how much of the tag it wants. */
static enum lea_reason get_tag(const struct lea_gcm_context *self, OSSL_PARAM *param)
{
    const size_t size = param->data != NULL ? param->data_size : self->tag_size;

    if (!self->common.encrypting || !self->has_made_tag)
        return LEA_R_TAG_NOT_READY;

    const enum lea_reason reason = lea_gcm_check_tag_size(self, size);

    return reason == LEA_R_NONE ? lea_answer_octets(param, self->tag, size) : reason;
}

static enum lea_reason set_tag(struct lea_gcm_context *self, const OSSL_PARAM *param)
{
    const uint8_t *tag = lea_param_octets(param);

    if (self->common.encrypting)
        return LEA_R_TAG_NOT_WANTED;
    if (!lea_gcm_is_tag_size(param->data_size))
        return LEA_R_BAD_TAG_LENGTH;
    if (tag == NULL)
        return LEA_R_BAD_PARAMETER;
    lea_copy_few(self->tag, tag, param->data_size);
    self->tag_size = param->data_size;
    self->has_made_tag = false;
    return LEA_R_NONE;
}

static enum lea_reason set_min_tag_size(struct lea_gcm_context *self, const OSSL_PARAM *param)
{
    size_t size = 0;

    if (!lea_param_read_number(param, &size))
        return LEA_R_BAD_PARAMETER;
    if (!lea_gcm_is_tag_size(size))
        return LEA_R_BAD_TAG_LENGTH;
    if (size < self->common.provider->edition->least_tag_size)
        return LEA_R_TAG_NOT_APPROVED;
    self->min_tag_size = size;
    return LEA_R_NONE;
}

/* As in OpenSSL 4, a random IV can be read before the first update, to go in front of the data. */
static enum lea_reason get_iv(struct lea_gcm_context *self, OSSL_PARAM *param)
{
    const enum lea_reason reason = ensure_iv(self);

    return reason == LEA_R_NONE ? lea_answer_octets(param, self->iv, self->common.iv_size) : reason;
}

static enum lea_reason set_iv_size(struct lea_gcm_context *self, const OSSL_PARAM *param)
{
    size_t size = 0;

    if (!lea_param_read_number(param, &size))
        return LEA_R_BAD_PARAMETER;
    if (!lea_gcm_is_iv_size(size))
        return LEA_R_BAD_IV_LENGTH;
    if (size != self->common.iv_size && self->iv_state != LEA_IV_IS_MISSING)
        self->iv_state = LEA_IV_IS_SPENT;
    self->common.iv_size = size;
    return LEA_R_NONE;
}

static enum lea_reason gcm_get_param(struct lea_context *context, enum lea_param_id id,
                                     OSSL_PARAM *param)
{
    struct lea_gcm_context *self = gcm_of(context);

    switch (id) {
    case LEA_PARAM_TAG:
        return get_tag(self, param);
    case LEA_PARAM_TAG_LENGTH:
        return lea_answer_number(param, self->tag_size != 0 ? self->tag_size : LEA_GCM_TAG_SIZE);
    case LEA_PARAM_MIN_TAG_LENGTH:
        return lea_answer_number(param, self->min_tag_size);
    case LEA_PARAM_IV:
    case LEA_PARAM_UPDATED_IV:
        return get_iv(self, param);
    case LEA_PARAM_IV_GENERATED:
        return lea_answer_number(param, self->iv_is_random);
    case LEA_PARAM_TLS_AAD_PAD:
        return lea_answer_number(param, self->tls.header.tag_size);
    case LEA_PARAM_TLS_IV_GEN:
        return lea_gcm_tls_generate_iv(self, param);
    case LEA_PARAM_PIPELINE_TAG:
        return lea_gcm_get_batch_tags(context, param);
    default:
        return lea_get_batch_param(context, id, param);
    }
}

static enum lea_reason gcm_set_param(struct lea_context *context, enum lea_param_id id,
                                     const OSSL_PARAM *param)
{
    switch (id) {
    case LEA_PARAM_TAG:
        return set_tag(gcm_of(context), param);
    case LEA_PARAM_MIN_TAG_LENGTH:
        return set_min_tag_size(gcm_of(context), param);
    case LEA_PARAM_IV_LENGTH:
        return set_iv_size(gcm_of(context), param);
    case LEA_PARAM_PIPELINE_TAG:
        return lea_gcm_set_batch_tags(context, param);
    case LEA_PARAM_TLS_AAD:
    case LEA_PARAM_TLS_IV_FIXED:
    case LEA_PARAM_TLS_IV_INV:
        return lea_gcm_tls_set_param(gcm_of(context), id, param);
    default:
        return lea_set_common_param(context, id, param);
    }
}

static const OSSL_PARAM gcm_gettable[] = {
    LEA_AEAD_GETTABLE,
    LEA_BATCH_GETTABLE,
    LEA_DESCRIBE_PIPELINE_TAG,
    LEA_DESCRIBE_SIZE(LEA_CIPHER_PARAM_MIN_TAG_LENGTH),
    LEA_DESCRIBE_OCTETS(OSSL_CIPHER_PARAM_AEAD_TLS1_GET_IV_GEN),
    LEA_DESCRIBE_UINT(LEA_CIPHER_PARAM_IV_GENERATED),
    OSSL_PARAM_END,
};

static const OSSL_PARAM gcm_settable[] = {
    LEA_AEAD_SETTABLE,
    LEA_DESCRIBE_PIPELINE_TAG,
    LEA_DESCRIBE_SIZE(LEA_CIPHER_PARAM_MIN_TAG_LENGTH),
    LEA_DESCRIBE_OCTETS(OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV),
    OSSL_PARAM_END,
};

const struct lea_family lea_gcm_family = {
    .mode = EVP_CIPH_GCM_MODE,
    .block_size = 1,
    .iv_size = LEA_GCM_USUAL_IV_SIZE,
    .key_count = 1,
    .aead = true,
    .custom_iv = true,
    .ignores_empty_update = true,
    .gettable = gcm_gettable,
    .settable = gcm_settable,
    .context_size = sizeof(struct lea_gcm_context),
    .keeps_iv = true,
    .set_defaults = gcm_set_defaults,
    .init = gcm_init,
    .update = gcm_update,
    .final = gcm_final,
    .cipher = gcm_cipher,
    .batch = &lea_gcm_batch_family,
    .get_param = gcm_get_param,
    .set_param = gcm_set_param,
};

LEA_DEFINE_ENTRY_POINTS(gcm)
