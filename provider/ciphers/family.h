/*
 * A family is a mode as OpenSSL sees it, at every key size. It gives what is particular to the
 * mode; cipher.c and cipher_params.c do the checks and the error reports that all modes share.
 */
#ifndef LEA_FAMILY_H
#define LEA_FAMILY_H

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include "ciphers/context.h"
#include "modes/status.h"
#include "param_access.h"

/*
 * The context parameters that some family knows. An array's are handled in this order, whatever its
 * own, so each comes after those that it depends on. EVP asks about the first three most often.
 */
enum lea_param_id {
    LEA_PARAM_IV_LENGTH,
    LEA_PARAM_PADDING,
    LEA_PARAM_TAG,
    LEA_PARAM_KEY_LENGTH,
    LEA_PARAM_TAG_LENGTH,
    LEA_PARAM_IV,
    LEA_PARAM_UPDATED_IV,
    LEA_PARAM_NUM,
    LEA_PARAM_IV_GENERATED,
    LEA_PARAM_TLS_AAD,
    LEA_PARAM_TLS_AAD_PAD,
    LEA_PARAM_TLS_IV_FIXED,
    LEA_PARAM_TLS_IV_GEN,
    LEA_PARAM_TLS_IV_INV,
    LEA_PARAM_DATA_UNIT_SIZE,
    LEA_PARAM_CTS_MODE,
    LEA_PARAM_TLS_VERSION,
    LEA_PARAM_UNKNOWN
};

/*
 * `out` has room for `capacity` bytes, which is 0 if it is NULL. `in` is NULL only if `size` is 0
 * or is a bare length. `*written` starts as 0.
 */
typedef enum lea_status lea_update_step(struct lea_context *context, uint8_t *out, size_t *written,
                                        size_t capacity, const uint8_t *in, size_t size);
typedef enum lea_status lea_final_step(struct lea_context *context, uint8_t *out, size_t *written,
                                       size_t capacity);

struct lea_family {
    /* What OpenSSL is told. */
    unsigned int mode;
    size_t block_size;
    size_t iv_size;
    size_t key_count; /* how many LEA keys make up the cipher's key */
    bool aead;        /* such a family keeps the IV itself, since its length varies */
    bool custom_iv;
    bool cts;
    const OSSL_PARAM *gettable;
    const OSSL_PARAM *settable;

    size_t context_size;    /* of a structure that starts with a struct lea_context */
    bool takes_bare_length; /* an update with neither input nor output announces a length */

    /* For a new context, which is otherwise zeros. May be NULL. */
    void (*set_defaults)(struct lea_context *context);
    /*
     * Either of `key` and `iv` may be NULL. The context already has the direction, and the lengths
     * have been checked (but not an AEAD's IV).
     */
    enum lea_status (*init)(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                            size_t iv_size);
    lea_update_step *update;
    lea_final_step *final;
    lea_update_step *cipher; /* EVP_Cipher */

    /* Each passes what it doesn't know on to the common function below. */
    enum lea_status (*get_param)(struct lea_context *context, enum lea_param_id id,
                                 OSSL_PARAM *param);
    enum lea_status (*set_param)(struct lea_context *context, enum lea_param_id id,
                                 const OSSL_PARAM *param);
};

extern const struct lea_family lea_ecb_family;
extern const struct lea_family lea_cbc_family;
extern const struct lea_family lea_cts_family;
extern const struct lea_family lea_ctr_family;
extern const struct lea_family lea_cfb_family;
extern const struct lea_family lea_cfb8_family;
extern const struct lea_family lea_ofb_family;
extern const struct lea_family lea_xts_family;
extern const struct lea_family lea_xts_stream_family;
extern const struct lea_family lea_gcm_family;
extern const struct lea_family lea_ccm_family;

/* The parameters of a struct lea_context. As is OpenSSL's rule, unknown ones are ignored. */
#define LEA_COMMON_SETTABLE                                                                        \
    LEA_DESCRIBE_UINT(OSSL_CIPHER_PARAM_PADDING), LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_KEYLEN)
#define LEA_COMMON_GETTABLE                                                                        \
    LEA_COMMON_SETTABLE, LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_IVLEN),                               \
        LEA_DESCRIBE_UINT(OSSL_CIPHER_PARAM_NUM), LEA_DESCRIBE_OCTETS(OSSL_CIPHER_PARAM_IV),       \
        LEA_DESCRIBE_OCTETS(OSSL_CIPHER_PARAM_UPDATED_IV)
extern const OSSL_PARAM lea_common_gettable[];
extern const OSSL_PARAM lea_common_settable[];
enum lea_status lea_get_common_param(struct lea_context *context, enum lea_param_id id,
                                     OSSL_PARAM *param);
enum lea_status lea_set_common_param(struct lea_context *context, enum lea_param_id id,
                                     const OSSL_PARAM *param);

/* For a mode that can resume anywhere, from its `updated-iv` and `num`: the offset in a block. */
extern const OSSL_PARAM lea_resumable_settable[];
enum lea_status lea_get_resumable_param(struct lea_context *context, enum lea_param_id id,
                                        OSSL_PARAM *param, const uint8_t *updated_iv, size_t num);

static inline bool lea_read_num(const OSSL_PARAM *param, size_t *num)
{
    return lea_param_read_number(param, num) && *num < LEA_BLOCK_SIZE;
}

/* What GCM and CCM both have. */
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

/* For families whose updates hold nothing back. As with AES, some fail without a key. */
lea_final_step lea_empty_final;
lea_final_step lea_empty_final_with_key;

/* Passes on the status of a step whose output, if it succeeded, is `size` bytes. */
static inline enum lea_status lea_count_output(enum lea_status status, size_t *written, size_t size)
{
    *written = status == LEA_OK ? size : 0;
    return status;
}

/* The writers of params.h, with a status for a result. */
static inline enum lea_status lea_answer_number(OSSL_PARAM *param, size_t value)
{
    return lea_param_write_number(param, value) ? LEA_OK : LEA_BAD_PARAMETER;
}

static inline enum lea_status lea_answer_octets(OSSL_PARAM *param, const uint8_t *bytes,
                                                size_t size)
{
    return lea_param_write_octets(param, bytes, size) ? LEA_OK : LEA_BAD_PARAMETER;
}

#endif
