/*
 * LEA-n-CCM. A message is up to three updates: its length (no input and no output), its AAD (no
 * output), and its text. Decryption checks the tag in the last of them.
 */
#include <string.h>

#include "cipher/bytes.h"
#include "ciphers/dispatch.h"
#include "ciphers/tls_header.h"
#include "modes/ccm.h"

/* AES-CCM's. It says that its IV has 12 bytes, but a new context takes 7: see check_nonce. */
#define DEFAULT_NONCE_SIZE LEA_CCM_MIN_NONCE_SIZE
#define ADVERTISED_NONCE_SIZE ((size_t)12)

enum stage {
    NOT_BEGUN,
    HAS_LENGTH,
    HAS_AAD,
    SEALED,
    OPENED, /* its tag was right, and nothing has been asked of another message since */
    FORGED
};

/* The nonce is the common context's IV, and is forgotten once its message is complete. */
struct ccm_context {
    struct lea_context common;
    struct lea_ccm ccm;
    struct lea_tls_header header;
    size_t text_size;
    size_t tag_size;
    uint8_t tag[LEA_CCM_MAX_TAG_SIZE]; /* the one made, if SEALED, or else the one to expect */
    enum stage stage;
    bool has_nonce_size; /* from the caller */
    bool has_fixed_iv;   /* for TLS records, alone or as the start of a nonce */
    bool expects_tag;
    bool may_take_aad; /* it was SEALED by a call that could also have announced a length of 0 */
};
LEA_CHECK_CONTEXT(struct ccm_context);

static struct ccm_context *ccm_of(struct lea_context *context)
{
    return (struct ccm_context *)context;
}

static void ccm_set_defaults(struct lea_context *context)
{
    context->iv_size = DEFAULT_NONCE_SIZE;
    ccm_of(context)->tag_size = context->provider->edition->default_ccm_tag_size;
}

static enum lea_reason ccm_init(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                                size_t iv_size)
{
    struct ccm_context *self = ccm_of(context);

    if (iv != NULL) {
        if (iv_size != context->iv_size)
            return LEA_R_BAD_IV_LENGTH;
        memmove(context->iv, iv, iv_size);
        context->has_iv = self->has_fixed_iv = true;
        context->iv_was_used = false;
        context->lost_input = LEA_R_NONE;
    }
    if (key != NULL)
        lea_ctr_set_key(&self->ccm.ctr, context->provider->backend, key, context->key_size);
    /* Only a new nonce can follow a message that has ended. */
    if (iv != NULL || self->stage == OPENED || (key != NULL && self->stage == HAS_AAD))
        self->stage = NOT_BEGUN;
    return LEA_R_NONE;
}

static void forget_message(struct ccm_context *self)
{
    self->common.has_iv = false;
    self->expects_tag = false;
    self->stage = NOT_BEGUN;
}

static enum lea_reason record_verdict(struct ccm_context *self, enum lea_reason verdict)
{
    self->stage = verdict == LEA_R_NONE ? OPENED : FORGED;
    return verdict;
}

static void start(struct ccm_context *self, size_t text_size, const uint8_t *aad, size_t aad_size)
{
    const struct lea_ccm_sizes sizes = {self->common.iv_size, self->tag_size, text_size};

    lea_ccm_start(&self->ccm, sizes, self->common.iv, aad, aad_size);
}

/*
 * Whether a message may begin under the nonce. A caller who has set no length may well have given
 * 12 bytes, of which only 7 count. `openssl speed` breaks both rules, and would time our refusals.
 */
static enum lea_reason check_nonce(const struct ccm_context *self)
{
    if (!self->common.encrypting || self->common.provider->is_openssl_speed)
        return LEA_R_NONE;
    if (!self->has_nonce_size)
        return LEA_R_CCM_NO_IV_LENGTH;
    return self->common.iv_was_used ? LEA_R_IV_SPENT : LEA_R_NONE;
}

static enum lea_reason take_length(struct ccm_context *self, size_t size)
{
    const enum lea_reason reason = check_nonce(self);

    if (reason != LEA_R_NONE)
        return reason;
    if (!lea_ccm_text_fits(size, self->common.iv_size))
        return lea_lose_input(&self->common, LEA_R_CCM_TEXT_TOO_LONG);
    self->text_size = size;
    self->stage = HAS_LENGTH;
    return LEA_R_NONE;
}

static enum lea_reason take_aad(struct ccm_context *self, const uint8_t *aad, size_t size)
{
    if (size == 0)
        return LEA_R_NONE;
    if (self->stage != HAS_LENGTH && !(self->stage == SEALED && self->may_take_aad)) {
        const enum lea_reason reason = check_nonce(self);

        return lea_lose_input(&self->common,
                              reason == LEA_R_CCM_NO_IV_LENGTH ? reason : LEA_R_CCM_OUT_OF_ORDER);
    }
    start(self, self->text_size, aad, size);
    self->stage = HAS_AAD;
    self->common.lost_input = LEA_R_NONE; /* AAD that came too early has now been given again */
    return LEA_R_NONE;
}

static enum lea_reason take_text(struct ccm_context *self, uint8_t *out, const uint8_t *in,
                                 size_t size)
{
    if (self->stage == FORGED)
        return LEA_R_TAG_MISMATCH;
    if (self->stage == SEALED)
        return size == 0 && self->common.encrypting
                   ? self->common.lost_input
                   : lea_lose_input(&self->common, LEA_R_CCM_OUT_OF_ORDER);

    /* The direction may have changed since the length was given. */
    enum lea_reason reason = self->stage == NOT_BEGUN ? take_length(self, size) : check_nonce(self);

    if (reason != LEA_R_NONE)
        return reason;
    if (!self->common.encrypting && !self->expects_tag)
        return LEA_R_CCM_NO_TAG;
    if (size != self->text_size)
        return LEA_R_CCM_WRONG_LENGTH;
    /* This call vouches for the message if it decrypts, or if it is the final of an empty one. */
    if (self->common.lost_input != LEA_R_NONE && (!self->common.encrypting || size == 0))
        return self->common.lost_input;
    if (self->stage == HAS_LENGTH)
        start(self, size, NULL, 0);
    /* An empty text uses no keystream, and reading its tag ends the nonce. */
    if (size != 0 || !self->common.encrypting)
        self->common.iv_was_used = true;
    if (self->common.encrypting) {
        lea_ccm_seal(&self->ccm, out, in, self->tag);
        self->expects_tag = self->may_take_aad = false;
        self->stage = SEALED;
        return LEA_R_NONE;
    }
    reason = lea_reason_for(lea_ccm_open(&self->ccm, out, in, self->tag));
    if (reason == LEA_R_NONE)
        forget_message(self);
    return record_verdict(self, reason);
}

/* In place: the explicit IV, which a sender takes from the sequence number, the text, the tag. */
static enum lea_reason crypt_tls_record(struct ccm_context *self, uint8_t *record, size_t *written,
                                        size_t size)
{
    uint8_t *text = record + LEA_TLS_EXPLICIT_IV_SIZE;
    const size_t text_size = size - LEA_TLS_EXPLICIT_IV_SIZE - self->tag_size;

    if (self->common.iv_size != LEA_TLS_FIXED_IV_SIZE + LEA_TLS_EXPLICIT_IV_SIZE)
        return LEA_R_BAD_IV_LENGTH;
    if (!self->has_fixed_iv && self->common.provider->edition->needs_iv)
        return LEA_R_TLS_NO_FIXED_IV;
    if (!lea_ccm_text_fits(text_size, self->common.iv_size))
        return LEA_R_CCM_TEXT_TOO_LONG;
    if (self->common.encrypting)
        memcpy(record, self->header.aad, LEA_TLS_EXPLICIT_IV_SIZE);
    memcpy(self->common.iv + LEA_TLS_FIXED_IV_SIZE, record, LEA_TLS_EXPLICIT_IV_SIZE);
    start(self, text_size, self->header.aad, sizeof self->header.aad);
    forget_message(self);
    self->common.lost_input = LEA_R_NONE;
    if (!self->common.encrypting)
        return lea_count_output(
            record_verdict(self,
                           lea_reason_for(lea_ccm_open(&self->ccm, text, text, text + text_size))),
            written, text_size);
    lea_ccm_seal(&self->ccm, text, text, text + text_size);
    return lea_count_output(LEA_R_NONE, written, size);
}

/*
 * A message whose text never came is an empty one. So however a decryption ends, it succeeds only
 * if its tag has been found right.
 */
static enum lea_reason end_message(struct ccm_context *self)
{
    if (self->header.is_set)
        return LEA_R_TLS_BAD_RECORD;
    if (self->common.has_iv)
        return take_text(self, NULL, NULL, 0);
    if (self->common.encrypting || self->stage == OPENED)
        return self->common.lost_input;
    return self->stage == FORGED ? LEA_R_TAG_MISMATCH : LEA_R_NO_IV;
}

static enum lea_reason ccm_update(struct lea_context *context, uint8_t *out, size_t *written,
                                  size_t capacity, const uint8_t *in, size_t size)
{
    struct ccm_context *self = ccm_of(context);

    (void)capacity;
    if (self->stage == OPENED && size != 0)
        forget_message(self);
    if (self->header.is_set) {
        self->header.is_set = false;
        if (in == NULL || out != in || size < LEA_TLS_EXPLICIT_IV_SIZE + self->tag_size)
            return LEA_R_TLS_BAD_RECORD;
        return crypt_tls_record(self, out, written, size);
    }
    /* An empty text may well have no address, and its caller may well make no final. */
    if (in == NULL && out != NULL)
        return context->encrypting ? LEA_R_NONE : end_message(self);
    if (in == NULL && size == 0 && (self->stage == HAS_AAD || self->stage == FORGED))
        return end_message(self);
    if (!context->has_iv)
        return LEA_R_NO_IV;
    if (out != NULL)
        return lea_count_output(take_text(self, out, in, size), written, size);
    return lea_count_output(in != NULL ? take_aad(self, in, size) : take_length(self, size),
                            written, size);
}

static enum lea_reason ccm_final(struct lea_context *context, uint8_t *out, size_t *written,
                                 size_t capacity)
{
    (void)out, (void)capacity;
    return lea_count_output(end_message(ccm_of(context)), written, 0);
}

/*
 * NULL input asks for the final, unless it has a length to announce. A TLS record counts in full.
 */
static enum lea_reason ccm_cipher(struct lea_context *context, uint8_t *out, size_t *written,
                                  size_t capacity, const uint8_t *in, size_t size)
{
    struct ccm_context *self = ccm_of(context);

    if (in != NULL || size != 0)
        return lea_count_output(ccm_update(context, out, written, capacity, in, size), written,
                                size);

    const bool may_announce = out == NULL && self->stage == NOT_BEGUN;
    const enum lea_reason reason = end_message(self);

    self->may_take_aad = may_announce;
    return reason;
}

static enum lea_reason get_tag(struct ccm_context *self, OSSL_PARAM *param)
{
    const size_t size = self->ccm.sizes.tag;

    if (!self->common.encrypting || self->stage != SEALED)
        return LEA_R_CCM_TAG_NOT_READY;
    if (param->data != NULL && param->data_size != size)
        return LEA_R_CCM_BAD_TAG_LENGTH;

    const enum lea_reason reason = lea_answer_octets(param, self->tag, size);

    if (reason == LEA_R_NONE && param->data != NULL)
        forget_message(self);
    return reason;
}

/* Without data, this sets just the length. The MAC starts with that, before the AAD. */
static enum lea_reason set_tag(struct ccm_context *self, const OSSL_PARAM *param)
{
    const size_t size = param->data_size;

    if (param->data_type != OSSL_PARAM_OCTET_STRING)
        return LEA_R_BAD_PARAMETER;
    if (!lea_ccm_is_tag_size(size) || (self->stage == HAS_AAD && size != self->tag_size))
        return LEA_R_CCM_BAD_TAG_LENGTH;
    if (size < self->common.provider->edition->least_tag_size)
        return LEA_R_TAG_NOT_APPROVED;
    if (param->data != NULL) {
        if (self->common.encrypting)
            return LEA_R_TAG_NOT_WANTED;
        memmove(self->tag, param->data, size);
        if (self->stage == SEALED || self->stage == OPENED)
            forget_message(self);
    }
    self->expects_tag = param->data != NULL || (self->expects_tag && size == self->tag_size);
    self->tag_size = size;
    return LEA_R_NONE;
}

static enum lea_reason set_nonce_size(struct ccm_context *self, const OSSL_PARAM *param)
{
    size_t size = 0;

    if (!lea_param_read_number(param, &size))
        return LEA_R_BAD_PARAMETER;
    if (size < LEA_CCM_MIN_NONCE_SIZE || size > LEA_CCM_MAX_NONCE_SIZE)
        return LEA_R_BAD_IV_LENGTH;
    self->common.has_iv = self->common.has_iv && size == self->common.iv_size;
    self->common.iv_size = size;
    self->has_nonce_size = true;
    return LEA_R_NONE;
}

static enum lea_reason set_tls_param(struct ccm_context *self, enum lea_param_id id,
                                     const OSSL_PARAM *param)
{
    const uint8_t *bytes = lea_param_octets(param);

    if (bytes == NULL)
        return LEA_R_BAD_PARAMETER;
    if (self->stage == OPENED)
        forget_message(self);
    if (id == LEA_PARAM_TLS_AAD)
        return lea_tls_set_header(&self->header, self->common.encrypting, self->tag_size, bytes,
                                  param->data_size);
    if (param->data_size != LEA_TLS_FIXED_IV_SIZE)
        return LEA_R_BAD_IV_LENGTH;
    memmove(self->common.iv, bytes, LEA_TLS_FIXED_IV_SIZE);
    self->has_fixed_iv = true;
    return LEA_R_NONE;
}

static enum lea_reason ccm_get_param(struct lea_context *context, enum lea_param_id id,
                                     OSSL_PARAM *param)
{
    switch (id) {
    case LEA_PARAM_TAG:
        return get_tag(ccm_of(context), param);
    case LEA_PARAM_TAG_LENGTH:
        return lea_answer_number(param, ccm_of(context)->tag_size);
    case LEA_PARAM_TLS_AAD_PAD:
        return lea_answer_number(param, ccm_of(context)->header.tag_size);
    default:
        return lea_get_common_param(context, id, param);
    }
}

static enum lea_reason ccm_set_param(struct lea_context *context, enum lea_param_id id,
                                     const OSSL_PARAM *param)
{
    switch (id) {
    case LEA_PARAM_TAG:
        return set_tag(ccm_of(context), param);
    case LEA_PARAM_IV_LENGTH:
        return set_nonce_size(ccm_of(context), param);
    case LEA_PARAM_TLS_AAD:
    case LEA_PARAM_TLS_IV_FIXED:
        return set_tls_param(ccm_of(context), id, param);
    default:
        return lea_set_common_param(context, id, param);
    }
}

static const OSSL_PARAM ccm_gettable[] = {LEA_AEAD_GETTABLE, OSSL_PARAM_END};
static const OSSL_PARAM ccm_settable[] = {LEA_AEAD_SETTABLE, OSSL_PARAM_END};

const struct lea_family lea_ccm_family = {
    .mode = EVP_CIPH_CCM_MODE,
    .block_size = 1,
    .iv_size = ADVERTISED_NONCE_SIZE,
    .key_count = 1,
    .aead = true,
    .custom_iv = true,
    .takes_bare_length = true,
    .gettable = ccm_gettable,
    .settable = ccm_settable,
    .context_size = sizeof(struct ccm_context),
    .keeps_iv = true,
    .set_defaults = ccm_set_defaults,
    .init = ccm_init,
    .update = ccm_update,
    .final = ccm_final,
    .cipher = ccm_cipher,
    .get_param = ccm_get_param,
    .set_param = ccm_set_param,
};

LEA_DEFINE_ENTRY_POINTS(ccm)
