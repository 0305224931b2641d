#include "ciphers/pipeline.h"

#include "base/errors.h"
#include "cipher/residue.h"
#include "ciphers/context.h"
#include "ciphers/dispatch.h"

/* What stands for the outputs of a call that has none. */
static uint8_t *const nowhere[LEA_BATCH_MAX_MESSAGES] = {NULL};
static const size_t no_room[LEA_BATCH_MAX_MESSAGES] = {0};

static bool has_null(const uint8_t *const *pointers, size_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        if (pointers[i] == NULL)
            return true;
    return false;
}

static enum lea_reason check_start(const struct lea_context *context, size_t count,
                                   const uint8_t *const *ivs, size_t iv_size)
{
    if (count == 0 || count > LEA_BATCH_MAX_MESSAGES)
        return LEA_R_BAD_BATCH_SIZE;
    if (!context->has_key)
        return LEA_R_NO_KEY;
    if (has_null(ivs, count))
        return LEA_R_NO_IV;
    return context->family->batch->check_iv_size(context, iv_size);
}

/* Whether it succeeds or not, the batch before is over: its IVs must not serve a new key. */
static int init(struct lea_context *context, bool encrypting, const uint8_t *key, size_t key_size,
                size_t count, const uint8_t *const *ivs, size_t iv_size, const OSSL_PARAM params[])
{
    const struct lea_batch_family *family = context->family->batch;
    const int keyed = lea_init(context->family, context, encrypting, key, key_size, NULL, 0, NULL);

    context->batching = LEA_BATCH_LACKS_IVS;
    if (!keyed)
        return 0;
    if (ivs != NULL) {
        const enum lea_reason reason = check_start(context, count, ivs, iv_size);

        if (reason != LEA_R_NONE)
            return LEA_FAIL(context->provider, reason);

        struct lea_batch *batch = lea_context_reserve_extension(context, family->size);

        if (batch == NULL)
            return LEA_FAIL(context->provider, LEA_R_OUT_OF_MEMORY);
        batch->count = count;
        batch->failed = UINT32_MAX >> (LEA_BATCH_MAX_MESSAGES - count);
        family->start(context, ivs, count, iv_size);
        lea_clear_registers();
        context->batching = LEA_BATCH_IS_OPEN;
    }
    return params == NULL || lea_set_each_param(context, params);
}

int lea_pipeline_encrypt_init(void *cctx, const unsigned char *key, size_t keylen, size_t numpipes,
                              const unsigned char **iv, size_t ivlen, const OSSL_PARAM params[])
{
    return init(cctx, true, key, keylen, numpipes, iv, ivlen, params);
}

int lea_pipeline_decrypt_init(void *cctx, const unsigned char *key, size_t keylen, size_t numpipes,
                              const unsigned char **iv, size_t ivlen, const OSSL_PARAM params[])
{
    return init(cctx, false, key, keylen, numpipes, iv, ivlen, params);
}

/*
 * libcrypto refuses an init of more than 32 messages without telling us. So a call after a batch's
 * end belongs to another batch, which the results of the last one must not vouch for.
 */
static enum lea_reason refuse_without_batch(struct lea_context *context)
{
    if (context->batching == LEA_BATCH_HAS_ENDED)
        context->batching = LEA_BATCH_IS_ABANDONED;
    return LEA_R_NO_BATCH;
}

/*
 * When a used context is given a cipher again, libcrypto resets it after noting the count. The init
 * still gets the true count, but each later call gets 0. So a count of 0 becomes the batch's.
 */
static enum lea_reason check_arrays(struct lea_context *context, struct lea_pieces *pieces)
{
    if (context->batching != LEA_BATCH_IS_OPEN)
        return refuse_without_batch(context);

    const size_t count = ((const struct lea_batch *)lea_batch_of(context))->count;

    if (pieces->count != count && pieces->count != 0)
        return LEA_R_BAD_BATCH_SIZE;
    pieces->count = count;
    if (pieces->written == NULL || pieces->capacity == NULL || pieces->in == NULL ||
        pieces->size == NULL)
        return LEA_R_NULL_BUFFER;
    return LEA_R_NONE;
}

/*
 * Gives each NULL output no capacity. If that changes any, or if the caller's array of capacities
 * is also the one for the results, the capacities move to `spare`.
 */
static void limit_capacities(struct lea_pieces *pieces, size_t spare[LEA_BATCH_MAX_MESSAGES])
{
    if (pieces->capacity != pieces->written &&
        !has_null((const uint8_t *const *)pieces->out, pieces->count))
        return;
    for (size_t i = 0; i < pieces->count; i++)
        spare[i] = pieces->out[i] != NULL ? pieces->capacity[i] : 0;
    pieces->capacity = spare;
}

static enum lea_reason check_buffers(const struct lea_pieces *pieces, bool must_fit)
{
    const struct lea_pieces given = *pieces;

    if (!must_fit && !has_null(given.in, given.count))
        return LEA_R_NONE;
    for (size_t i = 0; i < given.count; i++) {
        if (given.in[i] == NULL && given.size[i] != 0)
            return LEA_R_NULL_BUFFER;
        if (must_fit && given.size[i] > given.capacity[i])
            return given.out[i] != NULL ? LEA_R_OUTPUT_TOO_SMALL : LEA_R_NULL_BUFFER;
    }
    return LEA_R_NONE;
}

int lea_pipeline_update(void *cctx, size_t numpipes, unsigned char **out, size_t *outl,
                        const size_t *outsize, const unsigned char **in, const size_t *inl)
{
    struct lea_context *context = cctx;
    const bool is_aad = out == NULL && context->family->aead;
    size_t capacities[LEA_BATCH_MAX_MESSAGES];
    struct lea_pieces pieces = {numpipes, out ? out : nowhere, outl, out ? outsize : no_room, in,
                                inl};

    if (!lea_is_serving(context->provider))
        return 0;

    enum lea_reason reason = check_arrays(context, &pieces);

    if (reason == LEA_R_NONE) {
        limit_capacities(&pieces, capacities);
        reason = check_buffers(&pieces, !is_aad && !context->family->holds_back);
    }
    if (reason == LEA_R_NONE) {
        pieces.out = is_aad ? NULL : pieces.out;
        reason = context->family->batch->update(context, &pieces);
        lea_clear_registers();
    }
    return reason == LEA_R_NONE ? 1 : LEA_FAIL(context->provider, reason);
}

int lea_pipeline_final(void *cctx, size_t numpipes, unsigned char **out, size_t *outl,
                       const size_t *outsize)
{
    struct lea_context *context = cctx;
    size_t capacities[LEA_BATCH_MAX_MESSAGES];
    struct lea_pieces pieces = {numpipes,
                                out ? out : nowhere,
                                outl,
                                out ? outsize : no_room,
                                (const uint8_t *const *)nowhere,
                                no_room};
    lea_message_set failed = 0;

    if (!lea_is_serving(context->provider))
        return 0;

    enum lea_reason reason = check_arrays(context, &pieces);

    if (reason != LEA_R_NONE)
        return LEA_FAIL(context->provider, reason);
    limit_capacities(&pieces, capacities);
    memset(outl, 0, pieces.count * sizeof *outl);
    if (context->family->batch->final != NULL)
        reason = context->family->batch->final(context, &pieces, &failed);
    lea_clear_registers();
    if (reason != LEA_R_NONE && failed == 0)
        return LEA_FAIL(context->provider, reason);
    ((struct lea_batch *)lea_batch_of(context))->failed = failed;
    context->batching = LEA_BATCH_HAS_ENDED;
    if (failed != 0)
        return LEA_FAIL_WITH(context->provider, reason, "message %d of the batch, counting from 0",
                             __builtin_ctz(failed));
    return 1;
}

enum lea_reason lea_get_batch_failures(struct lea_context *context, OSSL_PARAM *param)
{
    if (context->batching == LEA_BATCH_IS_OPEN || context->batching == LEA_BATCH_HAS_ENDED)
        return lea_answer_number(param, ((const struct lea_batch *)lea_batch_of(context))->failed);

    /* Even a caller who ignores the failure must not read 0, which means "use the plaintext". */
    const enum lea_reason reason = lea_answer_number(param, UINT32_MAX);

    return context->batching == LEA_BATCH_IS_ABANDONED ? reason : LEA_R_NO_BATCH;
}
