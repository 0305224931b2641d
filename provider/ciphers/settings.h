/* The cipher parameters and context parameters that the families share. */
#ifndef LEA_SETTINGS_H
#define LEA_SETTINGS_H

#include "base/param_access.h"
#include "ciphers/family.h"

OSSL_FUNC_cipher_get_ctx_params_fn lea_cipher_get_ctx_params;
OSSL_FUNC_cipher_set_ctx_params_fn lea_cipher_set_ctx_params;
OSSL_FUNC_cipher_gettable_params_fn lea_cipher_gettable_params;

/*
 * Writes a cipher's constants to `params`. Returns 1, or 0 on failure. Queues no error, because
 * OpenSSL passes no provider to this call.
 */
int lea_cipher_get_params(const struct lea_family *family, size_t key_bits, OSSL_PARAM params[]);

/* The parameters that every context has. Unknown ones are ignored, as OpenSSL requires. */
#define LEA_COMMON_SETTABLE                                                                        \
    LEA_DESCRIBE_UINT(OSSL_CIPHER_PARAM_PADDING), LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_KEYLEN),     \
        LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_IVLEN)
#define LEA_COMMON_GETTABLE                                                                        \
    LEA_COMMON_SETTABLE, LEA_DESCRIBE_UINT(OSSL_CIPHER_PARAM_NUM),                                 \
        LEA_DESCRIBE_OCTETS(OSSL_CIPHER_PARAM_IV),                                                 \
        LEA_DESCRIBE_OCTETS(OSSL_CIPHER_PARAM_UPDATED_IV)
extern const OSSL_PARAM lea_common_gettable[];
extern const OSSL_PARAM lea_common_settable[];
enum lea_reason lea_get_common_param(struct lea_context *context, enum lea_param_id id,
                                     OSSL_PARAM *param);
enum lea_reason lea_set_common_param(struct lea_context *context, enum lea_param_id id,
                                     const OSSL_PARAM *param);

/* The settable parameters of a family that has `position` and `resume`. */
extern const OSSL_PARAM lea_resumable_settable[];

/* The parameters that GCM and CCM share. */
#define LEA_AEAD_SETTABLE                                                                          \
    LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_KEYLEN), LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_AEAD_IVLEN),  \
        LEA_DESCRIBE_OCTETS(OSSL_CIPHER_PARAM_AEAD_TAG),                                           \
        LEA_DESCRIBE_OCTETS(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD),                                      \
        LEA_DESCRIBE_OCTETS(OSSL_CIPHER_PARAM_AEAD_TLS1_IV_FIXED)
#define LEA_AEAD_GETTABLE                                                                          \
    LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_KEYLEN), LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_IVLEN),       \
        LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_AEAD_TAGLEN),                                          \
        LEA_DESCRIBE_OCTETS(OSSL_CIPHER_PARAM_IV),                                                 \
        LEA_DESCRIBE_OCTETS(OSSL_CIPHER_PARAM_UPDATED_IV),                                         \
        LEA_DESCRIBE_OCTETS(OSSL_CIPHER_PARAM_AEAD_TAG),                                           \
        LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD)

/* Like the writers in param_access.h, but return LEA_R_NONE or LEA_R_BAD_PARAMETER. */
static inline enum lea_reason lea_answer_number(OSSL_PARAM *param, size_t value)
{
    return lea_param_write_number(param, value) ? LEA_R_NONE : LEA_R_BAD_PARAMETER;
}

static inline enum lea_reason lea_answer_octets(OSSL_PARAM *param, const uint8_t *bytes,
                                                size_t size)
{
    return lea_param_write_octets(param, bytes, size) ? LEA_R_NONE : LEA_R_BAD_PARAMETER;
}

#endif
