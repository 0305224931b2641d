/* GCM's controls for TLS 1.2. */
#ifndef LEA_GCM_TLS_H
#define LEA_GCM_TLS_H

#include "ciphers/gcm_context.h"

/* EVP_CTRL_AEAD_TLS1_AAD, EVP_CTRL_GCM_SET_IV_FIXED, EVP_CTRL_GCM_SET_IV_INV. */
enum lea_reason lea_gcm_tls_set_param(struct lea_gcm_context *self, enum lea_param_id id,
                                      const OSSL_PARAM *param);

/* EVP_CTRL_GCM_IV_GEN. */
enum lea_reason lea_gcm_tls_generate_iv(struct lea_gcm_context *self, OSSL_PARAM *param);

/* Seals or opens the record whose header was set, in place: an explicit IV, text and a tag. */
enum lea_reason lea_gcm_tls_crypt_record(struct lea_gcm_context *self, uint8_t *out,
                                         size_t *written, const uint8_t *in, size_t size);

#endif
