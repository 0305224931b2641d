/*
 * GCM's controls for TLS 1.2 (RFC 5288), which SSH and IPsec code uses too. The IV is a fixed part
 * and then an explicit part, whose last eight bytes count the messages.
 */
#include "cipher/bytes.h"
#include "ciphers/gcm_context.h"

#define EXPLICIT_SIZE LEA_TLS_EXPLICIT_IV_SIZE
#define RECORD_OVERHEAD (EXPLICIT_SIZE + LEA_GCM_TAG_SIZE)

/* A size of -1 gives the whole IV. Otherwise a sender's explicit part starts at random. */
static enum lea_reason set_fixed_iv(struct lea_gcm_context *self, const uint8_t *fixed, size_t size)
{
    const size_t iv_size = self->common.iv_size;

    if (size == SIZE_MAX)
        size = iv_size;
    else if (size < LEA_TLS_FIXED_IV_SIZE || size > iv_size || iv_size - size < EXPLICIT_SIZE)
        return LEA_R_BAD_IV_LENGTH;

    const bool draw = self->common.encrypting && size < iv_size;
    const enum lea_reason reason =
        draw ? self->common.provider->edition->draw_iv(self->iv + size, iv_size - size)
             : LEA_R_NONE;

    if (reason != LEA_R_NONE)
        return reason;
    memmove(self->iv, fixed, size);
    /* A receiver's explicit part is whatever was there, and so is unfit to encrypt with. */
    self->common.iv_was_used = size < iv_size && !draw;
    self->iv_is_random = draw;
    self->iv_state = LEA_IV_IS_WAITING;
    self->tls.has_fixed_iv = true;
    return LEA_R_NONE;
}

/* Whether a message can begin whose IV's last `size` bytes are explicit. */
static enum lea_reason check_explicit_iv(const struct lea_gcm_context *self, size_t size)
{
    if (!self->common.has_key)
        return LEA_R_NO_KEY;
    if (!self->tls.has_fixed_iv)
        return LEA_R_TLS_NO_FIXED_IV;
    return size <= self->common.iv_size ? LEA_R_NONE : LEA_R_BAD_IV_LENGTH;
}

/* Begins a message, gives the end of its IV to the sender, and counts on to the next IV. */
static enum lea_reason send_explicit_iv(struct lea_gcm_context *self, uint8_t *out, size_t size)
{
    enum lea_reason reason = check_explicit_iv(self, EXPLICIT_SIZE);
    uint8_t *end = self->iv + self->common.iv_size;

    if (reason == LEA_R_NONE)
        reason = lea_gcm_use_iv(self);
    if (reason != LEA_R_NONE)
        return reason;
    memcpy(out, end - size, size);
    lea_store_be64(end - EXPLICIT_SIZE, lea_load_be64(end - EXPLICIT_SIZE) + 1);
    /* If this context is the receiver, the next IV is its peer's to use. */
    self->common.iv_was_used = !self->common.encrypting;
    return LEA_R_NONE;
}

/* Begins a message, with the end of its IV as received. */
static enum lea_reason receive_explicit_iv(struct lea_gcm_context *self, const uint8_t *in,
                                           size_t size)
{
    const enum lea_reason reason = check_explicit_iv(self, size);

    if (reason != LEA_R_NONE)
        return reason;
    if (self->common.encrypting)
        return LEA_R_TLS_IV_NOT_WANTED;
    memmove(self->iv + self->common.iv_size - size, in, size);
    return lea_gcm_use_iv(self);
}

enum lea_reason lea_gcm_tls_set_param(struct lea_gcm_context *self, enum lea_param_id id,
                                      const OSSL_PARAM *param)
{
    const uint8_t *bytes = lea_param_octets(param);

    if (bytes == NULL)
        return LEA_R_BAD_PARAMETER;
    if (id == LEA_PARAM_TLS_AAD)
        return lea_tls_set_header(&self->tls.header, self->common.encrypting, LEA_GCM_TAG_SIZE,
                                  bytes, param->data_size);
    if (id == LEA_PARAM_TLS_IV_FIXED)
        return set_fixed_iv(self, bytes, param->data_size);
    return receive_explicit_iv(self, bytes, param->data_size);
}

enum lea_reason lea_gcm_tls_generate_iv(struct lea_gcm_context *self, OSSL_PARAM *param)
{
    uint8_t *out = lea_param_octets(param);
    size_t size = param->data_size;

    if (out == NULL)
        return LEA_R_BAD_PARAMETER;
    /* EVP turns the control's length of -1, "the whole IV", into 0. */
    if (size == 0 || size > self->common.iv_size)
        size = self->common.iv_size;
    return lea_count_output(send_explicit_iv(self, out, size), &param->return_size, size);
}

static enum lea_reason crypt_text(struct lea_gcm_context *self, uint8_t *text, size_t size)
{
    /* A message that has just begun can't refuse its AAD. */
    (void)lea_gcm_add_aad(&self->gcm, self->tls.header.aad, sizeof self->tls.header.aad);
    return lea_reason_for(lea_gcm_crypt(&self->gcm, self->common.encrypting, text, text, size));
}

static enum lea_reason seal_record(struct lea_gcm_context *self, uint8_t *record, size_t text_size)
{
    uint8_t *text = record + EXPLICIT_SIZE;

    /* After that many, the explicit IV would come round again. */
    if (self->tls.records == UINT64_MAX)
        return LEA_R_TLS_TOO_MANY_RECORDS;
    self->tls.records++;

    enum lea_reason reason = send_explicit_iv(self, record, EXPLICIT_SIZE);

    if (reason == LEA_R_NONE)
        reason = crypt_text(self, text, text_size);
    if (reason == LEA_R_NONE)
        lea_gcm_make_tag(&self->gcm, text + text_size);
    return reason;
}

static enum lea_reason open_record(struct lea_gcm_context *self, uint8_t *record, size_t text_size)
{
    uint8_t *text = record + EXPLICIT_SIZE;
    enum lea_reason reason = receive_explicit_iv(self, record, EXPLICIT_SIZE);

    if (reason == LEA_R_NONE)
        reason = crypt_text(self, text, text_size);
    if (reason == LEA_R_NONE)
        reason = lea_reason_for(lea_gcm_verify_tag(&self->gcm, text + text_size, LEA_GCM_TAG_SIZE));
    if (reason == LEA_R_TAG_MISMATCH)
        lea_wipe(text, text_size);
    return reason;
}

enum lea_reason lea_gcm_tls_crypt_record(struct lea_gcm_context *self, uint8_t *out,
                                         size_t *written, const uint8_t *in, size_t size)
{
    const size_t text_size = size - RECORD_OVERHEAD;
    enum lea_reason reason = LEA_R_NONE;

    if (out != in || size < RECORD_OVERHEAD)
        reason = LEA_R_TLS_BAD_RECORD;
    else if (self->common.encrypting)
        reason = lea_count_output(seal_record(self, out, text_size), written, size);
    else
        reason = lea_count_output(open_record(self, out, text_size), written, text_size);
    self->tls.header.is_set = false;
    self->iv_state = LEA_IV_IS_SPENT;
    return reason;
}
