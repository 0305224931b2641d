/* LEA-n-CTR. */
#include "modes/ctr.h"
#include "ciphers/family.h"

struct ctr_context {
    struct lea_context common;
    struct lea_ctr ctr;
};
LEA_CHECK_CONTEXT(struct ctr_context);

static struct lea_ctr *ctr_of(struct lea_context *context)
{
    return &((struct ctr_context *)context)->ctr;
}

/* An init without an IV doesn't rewind: that would use the keystream twice. */
static enum lea_status ctr_init(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                                size_t iv_size)
{
    (void)iv_size;
    if (key != NULL)
        lea_ctr_set_key(ctr_of(context), context->provider->backend, key, context->key_size);
    lea_ctr_start(ctr_of(context), iv != NULL ? context->iv : NULL);
    return LEA_OK;
}

static enum lea_status ctr_update(struct lea_context *context, uint8_t *out, size_t *written,
                                  size_t capacity, const uint8_t *in, size_t size)
{
    if (!context->has_key)
        return LEA_NO_KEY;
    if (size > capacity)
        return LEA_OUTPUT_TOO_SMALL;
    lea_ctr_crypt(ctr_of(context), out, in, size);
    *written = size;
    return LEA_OK;
}

static enum lea_status ctr_get_param(struct lea_context *context, enum lea_param_id id,
                                     OSSL_PARAM *param)
{
    return lea_get_resumable_param(context, id, param, ctr_of(context)->counter,
                                   ctr_of(context)->offset);
}

/* An init with another context's `updated-iv`, then its `num`, carries on where that stopped. */
static enum lea_status ctr_set_param(struct lea_context *context, enum lea_param_id id,
                                     const OSSL_PARAM *param)
{
    size_t offset = 0;

    if (id != LEA_PARAM_NUM)
        return lea_set_common_param(context, id, param);
    if (!lea_read_num(param, &offset))
        return LEA_BAD_PARAMETER;
    if (offset != 0 && !context->has_key)
        return LEA_NO_KEY;
    lea_ctr_resume(ctr_of(context), offset);
    return LEA_OK;
}

const struct lea_family lea_ctr_family = {
    .mode = EVP_CIPH_CTR_MODE,
    .block_size = 1,
    .iv_size = LEA_BLOCK_SIZE,
    .key_count = 1,
    .gettable = lea_common_gettable,
    .settable = lea_resumable_settable,
    .context_size = sizeof(struct ctr_context),
    .init = ctr_init,
    .update = ctr_update,
    .final = lea_empty_final_with_key,
    .cipher = ctr_update,
    .get_param = ctr_get_param,
    .set_param = ctr_set_param,
};
