/* LEA-n-GCM-STREAM, which needs no controls, so that `openssl enc` can use it. */
#include "modes/gcm_stream.h"

#include "cipher/constant_time.h"
#include "ciphers/dispatch.h"

/* An IV serves one stream. It waits for the first data, since the key may come after it. */
enum stage {
    WAITING,
    RUNNING,
    SPENT
};

struct stream_context {
    struct lea_context common;
    struct lea_gcm_stream stream;
    enum stage stage;
    enum lea_reason key_verdict; /* on encrypting: the direction can change without a key */
};
LEA_CHECK_CONTEXT(struct stream_context);

static struct stream_context *stream_of(struct lea_context *context)
{
    return (struct stream_context *)context;
}

static enum lea_reason check_key(const struct stream_context *self)
{
    return self->common.encrypting ? self->key_verdict : LEA_R_NONE;
}

static enum lea_reason stream_init(struct lea_context *context, const uint8_t *key,
                                   const uint8_t *iv, size_t iv_size)
{
    struct stream_context *self = stream_of(context);
    const struct lea_provider *provider = context->provider;

    (void)iv_size;
    if (iv != NULL)
        self->stage = WAITING;
    else if (self->stage == RUNNING)
        self->stage = SPENT;
    if (key != NULL) {
        self->key_verdict =
            lea_key_looks_padded(key, context->key_size) ? LEA_R_KEY_ZERO_HALF : LEA_R_NONE;
        lea_gcm_set_key(&self->stream.gcm, provider->backend, provider->ghash, key,
                        context->key_size);
    }
    return check_key(self);
}

static enum lea_reason enter_stream(struct stream_context *self)
{
    if (!self->common.has_iv)
        return LEA_R_NO_IV;
    if (self->stage == SPENT)
        return LEA_R_IV_SPENT;
    if (check_key(self) != LEA_R_NONE)
        return check_key(self);
    if (self->stage == WAITING)
        lea_gcm_stream_start(&self->stream, self->common.encrypting, self->common.iv);
    self->stage = RUNNING;
    return LEA_R_NONE;
}

static enum lea_reason stream_update(struct lea_context *context, uint8_t *out, size_t *written,
                                     size_t capacity, const uint8_t *in, size_t size)
{
    struct stream_context *self = stream_of(context);

    /* In GCM this would be AAD, which must not pass for text. */
    if (out == NULL && size != 0)
        return LEA_R_NULL_BUFFER;

    const enum lea_reason reason = enter_stream(self);

    if (reason != LEA_R_NONE)
        return reason;
    return lea_reason_for(lea_gcm_stream_update(&self->stream, out, written, capacity, in, size));
}

static enum lea_reason stream_final(struct lea_context *context, uint8_t *out, size_t *written,
                                    size_t capacity)
{
    struct stream_context *self = stream_of(context);
    enum lea_reason reason = enter_stream(self);

    if (reason != LEA_R_NONE)
        return reason;
    reason = lea_reason_for(lea_gcm_stream_final(&self->stream, out, written, capacity));
    if (reason != LEA_R_OUTPUT_TOO_SMALL)
        self->stage = SPENT;
    return reason;
}

/* `openssl enc` refuses an AEAD, so this reports no mode. EVP allows final one block: the tag. */
const struct lea_family lea_gcm_stream_family = {
    .mode = EVP_CIPH_STREAM_CIPHER,
    .block_size = LEA_GCM_TAG_SIZE,
    .iv_size = LEA_GCM_USUAL_IV_SIZE,
    .key_count = 1,
    .custom_iv = true,
    .holds_back = true,
    .gettable = lea_common_gettable,
    .settable = lea_common_settable,
    .context_size = sizeof(struct stream_context),
    .init = stream_init,
    .update = stream_update,
    .final = stream_final,
    .cipher = lea_update_or_final,
    .get_param = lea_get_common_param,
    .set_param = lea_set_common_param,
};

LEA_DEFINE_ENTRY_POINTS(gcm_stream)
