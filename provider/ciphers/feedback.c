/* LEA-n-CFB, LEA-n-CFB8 and LEA-n-OFB. */
#include <string.h>

#include "ciphers/family.h"
#include "modes/feedback.h"

struct feedback_context {
    struct lea_context common;
    struct lea_feedback mode;
};
LEA_CHECK_CONTEXT(struct feedback_context);

static struct lea_feedback *mode_of(struct lea_context *context)
{
    return &((struct feedback_context *)context)->mode;
}

/* As with AES, an init without an IV rewinds to the last IV given. */
static enum lea_status feedback_init(struct lea_context *context, const uint8_t *key,
                                     const uint8_t *iv, size_t iv_size)
{
    struct lea_feedback *mode = mode_of(context);

    (void)iv, (void)iv_size;
    if (key != NULL)
        lea_set_encrypt_key(&mode->key, key, context->key_size);
    if (context->has_iv)
        memcpy(mode->block, context->iv, sizeof mode->block);
    mode->offset = 0;
    mode->backend = context->provider->backend;
    return LEA_OK;
}

static enum lea_status feedback_update(struct lea_context *context, uint8_t *out, size_t *written,
                                       size_t capacity, const uint8_t *in, size_t size)
{
    if (!context->has_key)
        return LEA_NO_KEY;
    if (size > capacity)
        return LEA_OUTPUT_TOO_SMALL;
    if (context->family == &lea_cfb_family)
        lea_cfb_crypt(mode_of(context), context->encrypting, out, in, size);
    else if (context->family == &lea_cfb8_family)
        lea_cfb8_crypt(mode_of(context), context->encrypting, out, in, size);
    else
        lea_ofb_crypt(mode_of(context), out, in, size);
    return lea_count_output(LEA_OK, written, size);
}

static enum lea_status feedback_get_param(struct lea_context *context, enum lea_param_id id,
                                          OSSL_PARAM *param)
{
    return lea_get_resumable_param(context, id, param, mode_of(context)->block,
                                   mode_of(context)->offset);
}

static enum lea_status feedback_set_param(struct lea_context *context, enum lea_param_id id,
                                          const OSSL_PARAM *param)
{
    size_t offset = 0;

    if (id != LEA_PARAM_NUM)
        return lea_set_common_param(context, id, param);
    if (!lea_read_num(param, &offset))
        return LEA_BAD_PARAMETER;
    mode_of(context)->offset = offset;
    return LEA_OK;
}

#define FEEDBACK_FAMILY(evp_mode)                                                                  \
    {                                                                                              \
        .mode = (evp_mode), .block_size = 1, .iv_size = LEA_BLOCK_SIZE, .key_count = 1,            \
        .gettable = lea_common_gettable, .settable = lea_resumable_settable,                       \
        .context_size = sizeof(struct feedback_context), .init = feedback_init,                    \
        .update = feedback_update, .final = lea_empty_final_with_key, .cipher = feedback_update,   \
        .get_param = feedback_get_param, .set_param = feedback_set_param,                          \
    }

const struct lea_family lea_cfb_family = FEEDBACK_FAMILY(EVP_CIPH_CFB_MODE);
const struct lea_family lea_cfb8_family = FEEDBACK_FAMILY(EVP_CIPH_CFB_MODE);
const struct lea_family lea_ofb_family = FEEDBACK_FAMILY(EVP_CIPH_OFB_MODE);
