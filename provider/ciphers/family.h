/*
 * A family is one mode as OpenSSL sees it, at all key sizes. A struct lea_family supplies what is
 * particular to the mode. dispatch.h and settings.c do the checks and error reports that all modes
 * share.
 */
#ifndef LEA_FAMILY_H
#define LEA_FAMILY_H

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <stdbool.h>

#include "base/errors.h"
#include "base/memory.h"

/* Checks the size of a family's context. Put it after the definition of `type`. */
#define LEA_CHECK_CONTEXT(type)                                                                    \
    _Static_assert(sizeof(type) + LEA_CONTEXT_ALIGNMENT <= 4096, "a context stays under 4 KiB")

/*
 * The state of a context's batch. A pipeline init with IVs opens the batch, and a pipeline final
 * ends it. An ordinary init returns the context to LEA_NOT_BATCHING.
 */
enum lea_batching {
    LEA_NOT_BATCHING,
    LEA_BATCH_LACKS_IVS,
    LEA_BATCH_IS_OPEN,
    LEA_BATCH_HAS_ENDED,
    LEA_BATCH_IS_ABANDONED, /* the batch ended, and an attempt to start another failed */
};

/*
 * The first member of every family's context. The members after it start on a cache line, and are
 * zero in a new context.
 */
struct lea_context {
    _Alignas(LEA_CONTEXT_ALIGNMENT) uint8_t iv[LEA_BLOCK_SIZE]; /* the caller's IV, or zeros */
    const struct lea_provider *provider;
    const struct lea_family *family;
    size_t iv_size;
    uint8_t key_size;
    uint8_t misalignment; /* the context's offset in its allocation, in bytes */
    bool has_key;
    bool has_iv;
    bool iv_was_used;    /* to encrypt or decrypt, since the caller set the IV */
    bool iv_was_rewound; /* an init went back to a used IV, which may now only decrypt */
    bool encrypting;
    bool padded;
    uint8_t batching;                /* an enum lea_batching */
    uint8_t lost_input;              /* an enum lea_reason: see lea_lose_input */
    struct lea_extension *extension; /* NULL until it is needed: see context.h */
};

_Static_assert(sizeof(struct lea_context) == LEA_CONTEXT_ALIGNMENT, "it takes one cache line");

/*
 * The context parameters of all families. The entries of an OSSL_PARAM array are handled in this
 * order, not in the array's order. So each parameter is listed after those that it depends on.
 * Frequently used parameters come early.
 */
enum lea_param_id {
    LEA_PARAM_IV_LENGTH,
    LEA_PARAM_PADDING,
    LEA_PARAM_MIN_TAG_LENGTH,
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
    LEA_PARAM_DATA_UNIT_IVS,
    LEA_PARAM_PIPELINE_TAG,
    LEA_PARAM_PIPELINE_FAILURES,
    LEA_PARAM_CTS_MODE,
    LEA_PARAM_TLS_VERSION,
    LEA_PARAM_SPEED,
    LEA_PARAM_UNKNOWN
};

/*
 * A family's update or final. Writes output to `out`, sets `*written` to its length, and returns
 * LEA_R_NONE or the reason for failure.
 *
 * On entry, the context has a key and `*written` is 0. `out` has room for `capacity` bytes, and
 * `capacity` is 0 if `out` is NULL. `capacity` is at least `size`, unless the family sets
 * `holds_back` or the input is AAD. `in` is NULL only if `size` is 0 or the call only announces a
 * length (see `takes_bare_length`).
 */
typedef enum lea_reason lea_update_step(struct lea_context *context, uint8_t *out, size_t *written,
                                        size_t capacity, const uint8_t *in, size_t size);
typedef enum lea_reason lea_final_step(struct lea_context *context, uint8_t *out, size_t *written,
                                       size_t capacity);

struct lea_position {
    const uint8_t *block; /* the counter or the feedback */
    size_t offset;        /* of the next byte in a block, below 16 */
};

struct lea_family {
    /* The properties that are reported to OpenSSL. */
    unsigned int mode;
    size_t block_size;
    size_t iv_size;
    size_t key_count; /* how many LEA keys make up the cipher's key */
    bool aead;
    bool custom_iv;
    bool cts;
    const OSSL_PARAM *gettable;
    const OSSL_PARAM *settable;

    size_t context_size; /* of a structure that starts with a struct lea_context */
    bool holds_back;     /* an update may buffer input, so it checks `capacity` itself */
    bool keeps_iv;       /* the IV's length varies, so `init` checks and stores the IV */
    /*
     * In an update or a final, only kernels see a key, a tweak or keystream, and they clear their
     * own registers. Plaintext doesn't count: it is in the caller's buffers too.
     */
    bool leaves_no_secret;

    /* Exceptions to the usual rules for an update, which match OpenSSL's AES in the same mode. */
    bool takes_bare_length;    /* an update with NULL input and output announces a length */
    bool ignores_empty_update; /* even without a key */
    /* An update with NULL output returns the output's size, even without a key. */
    bool tells_output_size;

    /* Sets the non-zero defaults of a new context. May be NULL. */
    void (*set_defaults)(struct lea_context *context);
    /*
     * Sets the key and the IV, either of which may be NULL. The caller has set the direction and
     * checked the lengths, except the IV's length if `keeps_iv` is set. May refuse the key or the
     * IV's length.
     */
    enum lea_reason (*init)(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                            size_t iv_size);
    lea_update_step *update;
    lea_final_step *final;   /* If NULL, a final does nothing, and succeeds even without a key. */
    lea_update_step *cipher; /* implements EVP_Cipher() */

    const struct lea_batch_family *batch; /* NULL if the family doesn't support batches */

    /*
     * Get and set the position in the keystream, for `updated-iv` and `num`. NULL unless the mode
     * can resume at any byte.
     */
    struct lea_position (*position)(struct lea_context *context);
    enum lea_reason (*resume)(struct lea_context *context, size_t offset);

    /*
     * Get and set one parameter. For an `id` that they don't handle, they call
     * lea_get_common_param() or lea_set_common_param().
     */
    enum lea_reason (*get_param)(struct lea_context *context, enum lea_param_id id,
                                 OSSL_PARAM *param);
    enum lea_reason (*set_param)(struct lea_context *context, enum lea_param_id id,
                                 const OSSL_PARAM *param);
};

/*
 * Returns `reason`. If `reason` is a failure, also records that input was refused, so the message
 * is incomplete. The final of an authenticated mode then fails with the same reason, because
 * success would claim that the whole message is authentic. The family clears `lost_input` when a
 * new message begins.
 */
static inline enum lea_reason lea_lose_input(struct lea_context *context, enum lea_reason reason)
{
    if (reason != LEA_R_NONE)
        context->lost_input = (uint8_t)reason;
    return reason;
}

/* Implements EVP_Cipher(): a NULL `in` finalises the message, as in OpenSSL's AEADs. */
static inline enum lea_reason lea_update_or_final(struct lea_context *context, uint8_t *out,
                                                  size_t *written, size_t capacity,
                                                  const uint8_t *in, size_t size)
{
    if (in == NULL)
        return context->family->final(context, out, written, capacity);
    return context->family->update(context, out, written, capacity, in, size);
}

/* Sets `*written` to `size` if `reason` is LEA_R_NONE, and to 0 otherwise. Returns `reason`. */
static inline enum lea_reason lea_count_output(enum lea_reason reason, size_t *written, size_t size)
{
    *written = reason == LEA_R_NONE ? size : 0;
    return reason;
}

#endif
