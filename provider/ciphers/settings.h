/* The cipher parameters and context parameters that the families share. */
#ifndef LEA_SETTINGS_H
#define LEA_SETTINGS_H

#include "base/param_access.h"
#include "ciphers/family.h"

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
    if (size == LEA_BLOCK_SIZE && param->data_size == size && lea_param_octets(param) != NULL) {
        memmove(param->data, bytes, LEA_BLOCK_SIZE); /* the usual tag, without a call */
        param->return_size = size;
        return LEA_R_NONE;
    }
    return lea_param_write_octets(param, bytes, size) ? LEA_R_NONE : LEA_R_BAD_PARAMETER;
}

/* The parts of the next two functions that EVP doesn't reach for every message. */
enum lea_reason lea_get_rare_param(struct lea_context *context, enum lea_param_id id,
                                   OSSL_PARAM *param);
enum lea_reason lea_set_rare_param(struct lea_context *context, enum lea_param_id id,
                                   const OSSL_PARAM *param);

/* Get and set a parameter that every context has. Any other `id` is ignored. */
static inline enum lea_reason lea_get_common_param(struct lea_context *context,
                                                   enum lea_param_id id, OSSL_PARAM *param)
{
    return id == LEA_PARAM_IV_LENGTH ? lea_answer_number(param, context->iv_size)
                                     : lea_get_rare_param(context, id, param);
}

static inline enum lea_reason lea_set_common_param(struct lea_context *context,
                                                   enum lea_param_id id, const OSSL_PARAM *param)
{
    size_t value = 0;

    if (id != LEA_PARAM_PADDING)
        return lea_set_rare_param(context, id, param);
    if (!lea_param_read_number(param, &value))
        return LEA_R_BAD_PARAMETER;
    context->padded = value != 0;
    return LEA_R_NONE;
}

/* In a batch, what belongs to one message would be stale if read, and ignored if set. */
static inline bool lea_is_out_of_place(const struct lea_context *context, enum lea_param_id id)
{
    const unsigned of_one_message = 1U << LEA_PARAM_TAG | 1U << LEA_PARAM_IV |
                                    1U << LEA_PARAM_UPDATED_IV | 1U << LEA_PARAM_NUM |
                                    1U << LEA_PARAM_TLS_AAD | 1U << LEA_PARAM_TLS_IV_FIXED |
                                    1U << LEA_PARAM_TLS_IV_GEN | 1U << LEA_PARAM_TLS_IV_INV;

    _Static_assert(LEA_PARAM_UNKNOWN <= 32, "each id has a bit");
    return context->batching != LEA_NOT_BATCHING && (of_one_message >> id & 1) != 0;
}

/*
 * The functions below pass one parameter, or all of an array, to the context's family. They return
 * 1, or queue an error and return 0.
 */

static inline __attribute__((always_inline)) int lea_get_one_param(const struct lea_family *family,
                                                                   struct lea_context *context,
                                                                   enum lea_param_id id,
                                                                   OSSL_PARAM *param)
{
    /* After a failed self-test, a context still gives its sizes, but no tag and no keystream. */
    if (param->data_type > OSSL_PARAM_REAL && !lea_is_serving(context->provider))
        return 0;

    const enum lea_reason reason =
        lea_is_out_of_place(context, id) ? LEA_R_IN_BATCH : family->get_param(context, id, param);

    return reason == LEA_R_NONE ||
           LEA_FAIL_WITH(context->provider, reason, "getting \"%s\"", param->key);
}

static inline __attribute__((always_inline)) int lea_set_one_param(const struct lea_family *family,
                                                                   struct lea_context *context,
                                                                   enum lea_param_id id,
                                                                   const OSSL_PARAM *param)
{
    const enum lea_reason reason =
        lea_is_out_of_place(context, id) ? LEA_R_IN_BATCH : family->set_param(context, id, param);

    return reason == LEA_R_NONE ||
           LEA_FAIL_WITH(context->provider, reason, "setting \"%s\"", param->key);
}

int lea_get_each_param(struct lea_context *context, OSSL_PARAM params[]);
int lea_set_each_param(struct lea_context *context, const OSSL_PARAM params[]);

#endif
