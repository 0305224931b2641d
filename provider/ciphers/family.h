/*
 * A family is a mode as OpenSSL sees it, at every key size. It gives what is particular to the
 * mode; dispatch.c and settings.c do the checks and the error reports that all modes share.
 */
#ifndef LEA_FAMILY_H
#define LEA_FAMILY_H

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <stdbool.h>

#include "base/errors.h"
#include "base/instance.h"

#define LEA_CONTEXT_ALIGNMENT 64

/* For a family to put after the structure of its contexts. */
#define LEA_CHECK_CONTEXT(type)                                                                    \
    _Static_assert(sizeof(type) + LEA_CONTEXT_ALIGNMENT <= 4096, "a context stays under 4 KiB")

/* A batch's messages last from a pipeline init with IVs to a final. An ordinary init ends it all.
 */
enum lea_batching {
    LEA_NOT_BATCHING,
    LEA_BATCH_LACKS_IVS,
    LEA_BATCH_IS_OPEN,
    LEA_BATCH_HAS_ENDED,
    LEA_BATCH_IS_ABANDONED, /* another batch has been tried since the end, and has failed */
};

/* The start of every family's context. What follows it starts as zeros, on a cache line. */
struct lea_context {
    _Alignas(LEA_CONTEXT_ALIGNMENT) uint8_t iv[LEA_BLOCK_SIZE]; /* as given; zeros until then */
    const struct lea_provider *provider;
    const struct lea_family *family;
    size_t iv_size;
    uint8_t key_size;
    uint8_t misalignment; /* how far into its allocation this lies */
    bool has_key;
    bool has_iv;
    bool iv_was_used;    /* in either direction, since the caller gave it */
    bool iv_was_rewound; /* after it was used, so it may only decrypt */
    bool encrypting;
    bool padded;
    uint8_t batching;                /* an enum lea_batching */
    uint8_t lost_input;              /* an enum lea_reason: see lea_lose_input */
    struct lea_extension *extension; /* NULL until it is needed: see context.h */
};

_Static_assert(sizeof(struct lea_context) == LEA_CONTEXT_ALIGNMENT, "it takes one cache line");

/*
 * The context parameters that some family knows. An array's are handled in this order, whatever its
 * own, so each comes after those that it depends on. The frequent ones come early.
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
 * The context has a key. `out` has room for `capacity` bytes, which is 0 if it is NULL, and is at
 * least `size` unless the family holds input back or the input is an AEAD's AAD. `in` is NULL only
 * if `size` is 0 or is a bare length. `*written` starts as 0.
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
    /* What OpenSSL is told. */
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
    bool holds_back;     /* so an update checks `capacity` itself */
    bool keeps_iv;       /* because its length varies: the init checks and stores it */

    /* Where AES departs from the rules for an update. */
    bool takes_bare_length;    /* one with neither input nor output announces a length */
    bool ignores_empty_update; /* even without a key */
    bool
        tells_output_size; /* one without output asks how much there would be, even without a key */

    /* For a new context, which is otherwise zeros. May be NULL. */
    void (*set_defaults)(struct lea_context *context);
    /*
     * Either of `key` and `iv` may be NULL. The context already has the direction, and the lengths
     * have been checked (but not the IV's, with `keeps_iv`). It may refuse that length, or the key.
     */
    enum lea_reason (*init)(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                            size_t iv_size);
    lea_update_step *update;
    lea_final_step *final;   /* NULL if it does nothing, and succeeds even without a key */
    lea_update_step *cipher; /* EVP_Cipher */

    const struct lea_batch_family *batch; /* NULL unless it has the pipeline calls */

    /* For a mode that can resume anywhere, from its `updated-iv` and `num`. Otherwise NULL. */
    struct lea_position (*position)(struct lea_context *context);
    enum lea_reason (*resume)(struct lea_context *context, size_t offset);

    /* Each passes what it doesn't know on to its common function, in settings.h. */
    enum lea_reason (*get_param)(struct lea_context *context, enum lea_param_id id,
                                 OSSL_PARAM *param);
    enum lea_reason (*set_param)(struct lea_context *context, enum lea_param_id id,
                                 const OSSL_PARAM *param);
};

/*
 * Returns `reason`. If that is a refusal, records that the message lacks the refused input. The
 * final of an authenticated mode then fails for the same reason, since its success would vouch for
 * the whole message. The family clears the record when another message begins.
 */
static inline enum lea_reason lea_lose_input(struct lea_context *context, enum lea_reason reason)
{
    if (reason != LEA_R_NONE)
        context->lost_input = (uint8_t)reason;
    return reason;
}

/* An EVP_Cipher. As with OpenSSL's own ciphers that can't do without a final, NULL input is that.
 */
static inline enum lea_reason lea_update_or_final(struct lea_context *context, uint8_t *out,
                                                  size_t *written, size_t capacity,
                                                  const uint8_t *in, size_t size)
{
    if (in == NULL)
        return context->family->final(context, out, written, capacity);
    return context->family->update(context, out, written, capacity, in, size);
}

/* Passes on the reason of a step whose output, if it succeeded, is `size` bytes. */
static inline enum lea_reason lea_count_output(enum lea_reason reason, size_t *written, size_t size)
{
    *written = reason == LEA_R_NONE ? size : 0;
    return reason;
}

#endif
