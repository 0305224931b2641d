
#include "ciphers/gcm_context.h"
#include "modes/gcm_batch.h"

struct gcm_batch {
    struct lea_batch common;
    struct lea_gcm_batch gcm;
    uint8_t tags[LEA_BATCH_MAX_MESSAGES][LEA_GCM_TAG_SIZE];
    size_t tag_size;  /* 0 until this batch's are made or set */
    bool aad_is_late; /* so the latest was refused, and the final must not seem to vouch for it */
};

static const struct lea_gcm_context *gcm_of(const struct lea_context *context)
{
    return (const struct lea_gcm_context *)context;
}

static const struct lea_gcm *keys_of(const struct lea_context *context)
{
    return &gcm_of(context)->gcm;
}

static enum lea_reason check_iv_size(const struct lea_context *context, size_t iv_size)
{
    (void)context;
    return lea_gcm_is_iv_size(iv_size) ? LEA_R_NONE : LEA_R_BAD_IV_LENGTH;
}

static void start(struct lea_context *context, const uint8_t *const *ivs, size_t count,
                  size_t iv_size)
{
    struct gcm_batch *batch = lea_batch_of(context);

    batch->tag_size = 0;
    batch->aad_is_late = false;
    lea_gcm_batch_start(&batch->gcm, keys_of(context), ivs, iv_size, count);
}

static enum lea_reason update(struct lea_context *context, const struct lea_pieces *pieces)
{
    struct gcm_batch *batch = lea_batch_of(context);

    if (pieces->out == NULL) {
        const enum lea_reason reason =
            lea_reason_for(lea_gcm_batch_add_aad(&batch->gcm, keys_of(context), pieces));

        batch->aad_is_late = reason == LEA_R_AAD_AFTER_TEXT;
        return reason;
    }
    return lea_reason_for(
        lea_gcm_batch_crypt(&batch->gcm, keys_of(context), context->encrypting, pieces));
}

static enum lea_reason final(struct lea_context *context, const struct lea_pieces *pieces,
                             lea_message_set *failed)
{
    struct gcm_batch *batch = lea_batch_of(context);

    if (batch->aad_is_late)
        return LEA_R_AAD_AFTER_TEXT;
    if (context->encrypting) {
        lea_gcm_batch_make_tags(&batch->gcm, keys_of(context), batch->tags, pieces->count);
        batch->tag_size = LEA_GCM_TAG_SIZE;
        return LEA_R_NONE;
    }
    if (batch->tag_size == 0)
        return LEA_R_NO_TAG;
    if (batch->tag_size < gcm_of(context)->min_tag_size)
        return LEA_R_TAG_TOO_SHORT;
    *failed = lea_gcm_batch_verify_tags(&batch->gcm, keys_of(context), batch->tags, batch->tag_size,
                                        pieces->count);
    return *failed == 0 ? LEA_R_NONE : LEA_R_TAG_MISMATCH;
}

const struct lea_batch_family lea_gcm_batch_family = {
    sizeof(struct gcm_batch), check_iv_size, start, update, final,
};

static enum lea_reason find_tags(const struct lea_context *context, const OSSL_PARAM *param,
                                 uint8_t *const **tags)
{
    const struct lea_batch *batch = lea_batch_of(context);
    const enum lea_reason reason = lea_gcm_check_tag_size(gcm_of(context), param->data_size);

    if (param->data_type != OSSL_PARAM_OCTET_PTR || param->data == NULL)
        return LEA_R_BAD_PARAMETER;
    if (reason != LEA_R_NONE)
        return reason;
    memcpy(tags, param->data, sizeof *tags);
    for (size_t i = 0; i < batch->count; i++)
        if (*tags == NULL || (*tags)[i] == NULL)
            return LEA_R_NULL_BUFFER;
    return LEA_R_NONE;
}

/* A constant size spares the usual tag a call. */
static void copy_tag(uint8_t *to, const uint8_t *from, size_t size)
{
    if (size == LEA_GCM_TAG_SIZE)
        memcpy(to, from, LEA_GCM_TAG_SIZE);
    else
        memcpy(to, from, size);
}

enum lea_reason lea_gcm_get_batch_tags(struct lea_context *context, OSSL_PARAM *param)
{
    if (context->batching != LEA_BATCH_HAS_ENDED || !context->encrypting)
        return LEA_R_TAG_NOT_READY;

    const struct gcm_batch *batch = lea_batch_of(context);
    uint8_t *const *tags = NULL;
    const enum lea_reason reason = find_tags(context, param, &tags);

    if (reason != LEA_R_NONE)
        return reason;
    for (size_t i = 0; i < batch->common.count; i++)
        copy_tag(tags[i], batch->tags[i], param->data_size);
    param->return_size = param->data_size;
    return LEA_R_NONE;
}

enum lea_reason lea_gcm_set_batch_tags(struct lea_context *context, const OSSL_PARAM *param)
{
    if (context->batching != LEA_BATCH_IS_OPEN)
        return LEA_R_NO_BATCH;
    if (context->encrypting)
        return LEA_R_TAG_NOT_WANTED;

    struct gcm_batch *batch = lea_batch_of(context);
    uint8_t *const *tags = NULL;
    const enum lea_reason reason = find_tags(context, param, &tags);

    if (reason != LEA_R_NONE)
        return reason;
    for (size_t i = 0; i < batch->common.count; i++)
        copy_tag(batch->tags[i], tags[i], param->data_size);
    batch->tag_size = param->data_size;
    return LEA_R_NONE;
}
