/* LEA-n-CFB, LEA-n-CFB8 and LEA-n-OFB. */
#include <string.h>

#include "ciphers/dispatch.h"
#include "ciphers/keystream.h"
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

/*
 * An init without an IV rewinds to the last IV given, which may then only decrypt if it was used.
 */
static enum lea_reason feedback_init(struct lea_context *context, const uint8_t *key,
                                     const uint8_t *iv, size_t iv_size)
{
    struct lea_feedback *mode = mode_of(context);

    (void)iv, (void)iv_size;
    if (key != NULL)
        lea_set_encrypt_key(&mode->key, key, context->key_size);
    if (context->has_iv)
        memcpy(mode->block, context->iv, sizeof mode->block);
    context->iv_was_rewound = context->iv_was_used;
    mode->offset = 0;
    mode->backend = context->provider->backend;
    return LEA_R_NONE;
}

static enum lea_reason cfb_update(struct lea_context *context, uint8_t *out, size_t *written,
                                  size_t capacity, const uint8_t *in, size_t size)
{
    const enum lea_reason reason = lea_keystream_admit(context, size);

    (void)capacity;
    if (reason == LEA_R_NONE)
        lea_cfb_crypt(mode_of(context), context->encrypting, out, in, size);
    return lea_count_output(reason, written, size);
}

static enum lea_reason cfb8_update(struct lea_context *context, uint8_t *out, size_t *written,
                                   size_t capacity, const uint8_t *in, size_t size)
{
    const enum lea_reason reason = lea_keystream_admit(context, size);

    (void)capacity;
    if (reason == LEA_R_NONE)
        lea_cfb8_crypt(mode_of(context), context->encrypting, out, in, size);
    return lea_count_output(reason, written, size);
}

static enum lea_reason ofb_update(struct lea_context *context, uint8_t *out, size_t *written,
                                  size_t capacity, const uint8_t *in, size_t size)
{
    const enum lea_reason reason = lea_keystream_admit(context, size);

    (void)capacity;
    if (reason == LEA_R_NONE)
        lea_ofb_crypt(mode_of(context), out, in, size);
    return lea_count_output(reason, written, size);
}

static struct lea_position feedback_position(struct lea_context *context)
{
    return (struct lea_position){mode_of(context)->block, mode_of(context)->offset};
}

static enum lea_reason feedback_resume(struct lea_context *context, size_t offset)
{
    const enum lea_reason reason =
        lea_keystream_check_offset(context, mode_of(context)->offset, offset);

    if (reason == LEA_R_NONE)
        mode_of(context)->offset = offset;
    return reason;
}

#define FEEDBACK_FAMILY(evp_mode, step)                                                            \
    {                                                                                              \
        .mode = (evp_mode), .block_size = 1, .iv_size = LEA_BLOCK_SIZE, .key_count = 1,            \
        .gettable = lea_common_gettable, .settable = lea_resumable_settable,                       \
        .context_size = sizeof(struct feedback_context), .init = feedback_init, .update = (step),  \
        .final = lea_keystream_final, .cipher = (step), .position = feedback_position,             \
        .resume = feedback_resume, .get_param = lea_get_common_param,                              \
        .set_param = lea_set_common_param,                                                         \
    }

const struct lea_family lea_cfb_family = FEEDBACK_FAMILY(EVP_CIPH_CFB_MODE, cfb_update);
const struct lea_family lea_cfb8_family = FEEDBACK_FAMILY(EVP_CIPH_CFB_MODE, cfb8_update);
const struct lea_family lea_ofb_family = FEEDBACK_FAMILY(EVP_CIPH_OFB_MODE, ofb_update);

LEA_DEFINE_ENTRY_POINTS(cfb)
LEA_DEFINE_ENTRY_POINTS(cfb8)
LEA_DEFINE_ENTRY_POINTS(ofb)
