/* The context of LEA-n-GCM, which gcm.c shares with its TLS controls and its batches. */
#ifndef LEA_GCM_CONTEXT_H
#define LEA_GCM_CONTEXT_H

#include "ciphers/pipeline.h"
#include "ciphers/tls_header.h"
#include "modes/gcm.h"

#define LEA_GCM_MAX_IV_SIZE ((size_t)128)

/*
 * Each IV is for one message. A new IV waits until the first AAD or text arrives, because the
 * caller may set the key after the IV.
 */
enum lea_iv_state {
    LEA_IV_IS_MISSING,
    LEA_IV_IS_WAITING,
    LEA_IV_IS_IN_USE,
    LEA_IV_IS_SPENT,
};

struct lea_gcm_tls {
    struct lea_tls_header header;
    bool has_fixed_iv;
    uint64_t records; /* encrypted under this key */
};

struct lea_gcm_context {
    struct lea_context common;
    struct lea_gcm gcm;
    uint8_t iv[LEA_GCM_MAX_IV_SIZE]; /* common.iv_size bytes */
    uint8_t tag[LEA_GCM_TAG_SIZE];   /* the latest that was made or set */
    size_t tag_size;                 /* 0 until there is one */
    size_t min_tag_size;
    enum lea_iv_state iv_state;
    bool iv_is_random;
    bool began_encrypting; /* the direction in which the current message began */
    bool has_made_tag;     /* for the latest message */
    struct lea_gcm_tls tls;
};
LEA_CHECK_CONTEXT(struct lea_gcm_context);

static inline bool lea_gcm_is_iv_size(size_t size)
{
    return size != 0 && size <= LEA_GCM_MAX_IV_SIZE;
}

static inline bool lea_gcm_is_tag_size(size_t size)
{
    return size != 0 && size <= LEA_GCM_TAG_SIZE;
}

/* Returns LEA_R_NONE if a tag of `size` bytes may be returned or verified, or else the reason. */
static inline enum lea_reason lea_gcm_check_tag_size(const struct lea_gcm_context *self,
                                                     size_t size)
{
    if (!lea_gcm_is_tag_size(size))
        return LEA_R_BAD_TAG_LENGTH;
    return size < self->min_tag_size ? LEA_R_TAG_TOO_SHORT : LEA_R_NONE;
}

/*
 * Begins a message with the context's key and IV. Returns LEA_R_IV_SPENT on an attempt to encrypt
 * with an IV that has been used.
 */
static inline enum lea_reason lea_gcm_use_iv(struct lea_gcm_context *self)
{
    if (self->common.encrypting && self->common.iv_was_used)
        return LEA_R_IV_SPENT;
    lea_gcm_start(&self->gcm, self->iv, self->common.iv_size);
    self->iv_state = LEA_IV_IS_IN_USE;
    self->began_encrypting = self->common.encrypting;
    self->has_made_tag = false;
    self->common.iv_was_used = true;
    self->common.lost_input = LEA_R_NONE;
    return LEA_R_NONE;
}

/* Implements EVP_CTRL_AEAD_TLS1_AAD, EVP_CTRL_GCM_SET_IV_FIXED and EVP_CTRL_GCM_SET_IV_INV. */
enum lea_reason lea_gcm_tls_set_param(struct lea_gcm_context *self, enum lea_param_id id,
                                      const OSSL_PARAM *param);

/* Implements EVP_CTRL_GCM_IV_GEN. */
enum lea_reason lea_gcm_tls_generate_iv(struct lea_gcm_context *self, OSSL_PARAM *param);

/*
 * Encrypts or decrypts, in place, the TLS record whose header was set. The record consists of the
 * explicit IV, the text and the tag.
 */
enum lea_reason lea_gcm_tls_crypt_record(struct lea_gcm_context *self, uint8_t *out,
                                         size_t *written, const uint8_t *in, size_t size);

extern const struct lea_batch_family lea_gcm_batch_family;

/*
 * Get and set `pipeline-tag`. The parameter points to an array with one buffer for each message.
 * The parameter's size is the size of one tag.
 */
#define LEA_DESCRIBE_PIPELINE_TAG OSSL_PARAM_octet_ptr(LEA_CIPHER_PARAM_PIPELINE_TAG, NULL, 0)
enum lea_reason lea_gcm_get_batch_tags(struct lea_context *context, OSSL_PARAM *param);
enum lea_reason lea_gcm_set_batch_tags(struct lea_context *context, const OSSL_PARAM *param);

#endif
