#include "ciphers/pipeline.h"

#include "base/errors.h"
#include "cipher/residue.h"
#include "ciphers/context.h"

/* What stands for the outputs of a call that has none. */
static uint8_t *const nowhere[LEA_BATCH_MAX_MESSAGES] = {NULL};
static const size_t no_room[LEA_BATCH_MAX_MESSAGES] = {0};

static enum lea_reason check_start(const struct lea_context *context, size_t count,
                                   const uint8_t *const *ivs, size_t iv_size)
{
    if (count == 0 || count > LEA_BATCH_MAX_MESSAGES)
        return LEA_R_BAD_BATCH_SIZE;
    if (!context->has_key)
        return LEA_R_NO_KEY;
    for (size_t i = 0; i < count; i++)
        if (ivs[i] == NULL)
            return LEA_R_NO_IV;
    return context->family->batch->check_iv_size(context, iv_size);
}

/* Whether it succeeds or not, the batch before is over: its IVs must not serve a new key. */
static int init(struct lea_context *context, bool encrypting, const uint8_t *key, size_t key_size,
                size_t count, const uint8_t *const *ivs, size_t iv_size, const OSSL_PARAM params[])
{
    const struct lea_batch_family *family = context->family->batch;
    const int keyed = (encrypting ? lea_cipher_encrypt_init
                                  : lea_cipher_decrypt_init)(context, key, key_size, NULL, 0, NULL);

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
    return params == NULL || lea_cipher_set_ctx_params(context, params);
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

/* Checks each message's buffers, and gives a NULL output no capacity, in `capacities`. */
static enum lea_reason check_buffers(const struct lea_pieces *pieces, bool must_fit,
                                     size_t *capacities)
{
    const struct lea_pieces given = *pieces;

    for (size_t i = 0; i < given.count; i++) {
        const size_t size = given.size[i];
        const size_t capacity = given.out[i] != NULL ? given.capacity[i] : 0;

        if (given.in[i] == NULL && size != 0)
            return LEA_R_NULL_BUFFER;
        if (must_fit && size > capacity)
            return given.out[i] != NULL ? LEA_R_OUTPUT_TOO_SMALL : LEA_R_NULL_BUFFER;
        capacities[i] = capacity;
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

    if (reason == LEA_R_NONE)
        reason = check_buffers(&pieces, !is_aad && !context->family->holds_back, capacities);
    if (reason == LEA_R_NONE) {
        pieces.out = is_aad ? NULL : pieces.out;
        pieces.capacity = capacities;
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
    for (size_t i = 0; i < pieces.count; i++) {
        capacities[i] = pieces.out[i] != NULL ? pieces.capacity[i] : 0;
        outl[i] = 0;
    }
    pieces.capacity = capacities;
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

enum lea_reason lea_get_batch_param(struct lea_context *context, enum lea_param_id id,
                                    OSSL_PARAM *param)
{
    if (id != LEA_PARAM_PIPELINE_FAILURES)
        return lea_get_common_param(context, id, param);
    if (context->batching == LEA_BATCH_IS_OPEN || context->batching == LEA_BATCH_HAS_ENDED)
        return lea_answer_number(param, ((const struct lea_batch *)lea_batch_of(context))->failed);

    /* Even a caller who ignores the failure must not read 0, which means "use the plaintext". */
    const enum lea_reason reason = lea_answer_number(param, UINT32_MAX);

    return context->batching == LEA_BATCH_IS_ABANDONED ? reason : LEA_R_NO_BATCH;
}
