/*
 * Batches: OpenSSL 3.5's pipeline calls, which process many messages at once. Earlier versions of
 * OpenSSL ignore these entry points. pipeline.c does the checks that all modes share.
 */
#ifndef LEA_PIPELINE_H
#define LEA_PIPELINE_H

#include "ciphers/context.h"
#include "ciphers/settings.h"
#include "lea/names.h"
#include "modes/batch.h"

/* Not in 3.0's headers. */
#ifndef OSSL_FUNC_CIPHER_PIPELINE_ENCRYPT_INIT
#define OSSL_FUNC_CIPHER_PIPELINE_ENCRYPT_INIT 15
#define OSSL_FUNC_CIPHER_PIPELINE_DECRYPT_INIT 16
#define OSSL_FUNC_CIPHER_PIPELINE_UPDATE 17
#define OSSL_FUNC_CIPHER_PIPELINE_FINAL 18
#endif

int lea_pipeline_encrypt_init(void *cctx, const unsigned char *key, size_t keylen, size_t numpipes,
                              const unsigned char **iv, size_t ivlen, const OSSL_PARAM params[]);
int lea_pipeline_decrypt_init(void *cctx, const unsigned char *key, size_t keylen, size_t numpipes,
                              const unsigned char **iv, size_t ivlen, const OSSL_PARAM params[]);
int lea_pipeline_update(void *cctx, size_t numpipes, unsigned char **out, size_t *outl,
                        const size_t *outsize, const unsigned char **in, const size_t *inl);
int lea_pipeline_final(void *cctx, size_t numpipes, unsigned char **out, size_t *outl,
                       const size_t *outsize);

/* The first member of every family's batch state, which is stored in the context's extension. */
struct lea_batch {
    size_t count;
    lea_message_set failed; /* every message, until a final accepts it */
};

/* A family's batch callbacks. When they are called, the context has a key. */
struct lea_batch_family {
    size_t size; /* of a structure that starts with a struct lea_batch */

    /* Returns LEA_R_NONE if a batch can begin with IVs of `iv_size` bytes. */
    enum lea_reason (*check_iv_size)(const struct lea_context *context, size_t iv_size);
    void (*start)(struct lea_context *context, const uint8_t *const *ivs, size_t count,
                  size_t iv_size);
    /*
     * Processes the next piece of each message. `pieces->out` is NULL if the input is AAD.
     * Otherwise each output has room for its input, unless the family sets `holds_back`.
     */
    enum lea_reason (*update)(struct lea_context *context, const struct lea_pieces *pieces);
    /*
     * Ends the messages. `pieces` has no input. Sets `*failed` only for faults in the messages, not
     * for a wrong call. May be NULL if there is nothing to do.
     */
    enum lea_reason (*final)(struct lea_context *context, const struct lea_pieces *pieces,
                             lea_message_set *failed);
};

/* Returns the family's batch state. The context must have a batch. */
static inline void *lea_batch_of(const struct lea_context *context)
{
    return context->extension->contents;
}

/* Gets `pipeline-failures`. */
enum lea_reason lea_get_batch_failures(struct lea_context *context, OSSL_PARAM *param);

/* A family with batches uses these in place of lea_get_common_param(). */
#define LEA_BATCH_GETTABLE LEA_DESCRIBE_UINT(LEA_CIPHER_PARAM_PIPELINE_FAILURES)
static inline enum lea_reason lea_get_batch_param(struct lea_context *context, enum lea_param_id id,
                                                  OSSL_PARAM *param)
{
    return id == LEA_PARAM_PIPELINE_FAILURES ? lea_get_batch_failures(context, param)
                                             : lea_get_common_param(context, id, param);
}

#endif
