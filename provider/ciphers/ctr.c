/* LEA-n-CTR. */
#include "modes/ctr.h"
#include "ciphers/dispatch.h"
#include "ciphers/keystream.h"
#include "ciphers/pipeline.h"
#include "modes/ctr_batch.h"

struct ctr_context {
    struct lea_context common;
    struct lea_ctr ctr;
};
LEA_CHECK_CONTEXT(struct ctr_context);

struct ctr_batch {
    struct lea_batch common;
    struct lea_ctr_batch ctr;
};

static struct lea_ctr *ctr_of(struct lea_context *context)
{
    return &((struct ctr_context *)context)->ctr;
}

/* An init without an IV doesn't rewind: that would use the keystream twice. */
static enum lea_reason ctr_init(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                                size_t iv_size)
{
    (void)iv_size;
    if (key != NULL)
        lea_ctr_set_key(ctr_of(context), context->provider->backend, key, context->key_size);
    lea_ctr_start(ctr_of(context), iv != NULL ? context->iv : NULL);
    return LEA_R_NONE;
}

static enum lea_reason ctr_update(struct lea_context *context, uint8_t *out, size_t *written,
                                  size_t capacity, const uint8_t *in, size_t size)
{
    const enum lea_reason reason = lea_keystream_admit(context, size);

    (void)capacity;
    if (reason != LEA_R_NONE)
        return reason;
    lea_ctr_crypt(ctr_of(context), out, in, size);
    *written = size;
    return LEA_R_NONE;
}

static struct lea_position ctr_position(struct lea_context *context)
{
    return (struct lea_position){ctr_of(context)->counter, ctr_of(context)->offset};
}

/* The keystream of a block that has been begun must be made again. */
static enum lea_reason ctr_resume(struct lea_context *context, size_t offset)
{
    if (offset != 0 && !context->has_key)
        return LEA_R_NO_KEY;

    const enum lea_reason reason =
        lea_keystream_check_offset(context, ctr_of(context)->offset, offset);

    if (reason == LEA_R_NONE)
        lea_ctr_resume(ctr_of(context), offset);
    return reason;
}

static struct lea_ctr_batch *batch_of(struct lea_context *context)
{
    return &((struct ctr_batch *)lea_batch_of(context))->ctr;
}

static enum lea_reason batch_check_iv_size(const struct lea_context *context, size_t iv_size)
{
    return iv_size == context->iv_size ? LEA_R_NONE : LEA_R_BAD_IV_LENGTH;
}

static void batch_start(struct lea_context *context, const uint8_t *const *ivs, size_t count,
                        size_t iv_size)
{
    (void)iv_size;
    lea_ctr_batch_start(batch_of(context), ivs, count);
}

static enum lea_reason batch_update(struct lea_context *context, const struct lea_pieces *pieces)
{
    const struct lea_ctr *keys = ctr_of(context);

    lea_ctr_batch_crypt(batch_of(context), keys->backend, &keys->key, pieces, NULL, 0);
    return LEA_R_NONE;
}

static const struct lea_batch_family batch_family = {
    sizeof(struct ctr_batch), batch_check_iv_size, batch_start, batch_update, NULL,
};

static const OSSL_PARAM ctr_gettable[] = {LEA_COMMON_GETTABLE, LEA_BATCH_GETTABLE, OSSL_PARAM_END};

const struct lea_family lea_ctr_family = {
    .mode = EVP_CIPH_CTR_MODE,
    .block_size = 1,
    .iv_size = LEA_BLOCK_SIZE,
    .key_count = 1,
    .gettable = ctr_gettable,
    .settable = lea_resumable_settable,
    .context_size = sizeof(struct ctr_context),
    .init = ctr_init,
    .update = ctr_update,
    .final = lea_keystream_final,
    .cipher = ctr_update,
    .batch = &batch_family,
    .position = ctr_position,
    .resume = ctr_resume,
    .get_param = lea_get_batch_param,
    .set_param = lea_set_common_param,
};

LEA_DEFINE_ENTRY_POINTS(ctr)
