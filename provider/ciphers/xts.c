/* LEA-n-XTS, where an update is whole data units, and LEA-n-XTS-STREAM, where it is any piece. */
#include "ciphers/block.h"
#include "ciphers/dispatch.h"
#include "lea/names.h"
#include "modes/xts_stream.h"

struct xts_context {
    struct lea_context common;
    struct lea_xts xts;
    enum lea_reason key_verdict;  /* on encrypting: the direction can change without a key */
    size_t unit_size;             /* 0 if each update is one unit */
    struct lea_xts_stream stream; /* for the stream cipher only */
};
LEA_CHECK_CONTEXT(struct xts_context);

#define SHARED_BY_BOTH_FAMILIES                                                                    \
    .iv_size = LEA_BLOCK_SIZE, .key_count = 2, .custom_iv = true,                                  \
    .context_size = sizeof(struct xts_context)

static struct xts_context *xts_of(struct lea_context *context)
{
    return (struct xts_context *)context;
}

static enum lea_reason check_direction(struct lea_context *context)
{
    return context->encrypting ? xts_of(context)->key_verdict : LEA_R_NONE;
}

static enum lea_reason take_key(struct lea_context *context, const uint8_t *key,
                                enum lea_status (*check_key)(const uint8_t *key, size_t size))
{
    if (key == NULL)
        return check_direction(context);

    const enum lea_reason verdict = lea_reason_for(check_key(key, context->key_size));

    if (context->encrypting && verdict != LEA_R_NONE)
        return verdict;
    xts_of(context)->key_verdict = verdict;
    lea_xts_set_key(&xts_of(context)->xts, context->provider->backend, key, context->key_size);
    return LEA_R_NONE;
}

static enum lea_reason check_ready(struct lea_context *context)
{
    return context->has_iv ? check_direction(context) : LEA_R_NO_IV;
}

static enum lea_reason unit_init(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                                 size_t iv_size)
{
    (void)iv, (void)iv_size;
    return take_key(context, key, lea_xts_check_key);
}

static enum lea_reason unit_update(struct lea_context *context, uint8_t *out, size_t *written,
                                   size_t capacity, const uint8_t *in, size_t size)
{
    const struct xts_context *self = xts_of(context);
    enum lea_reason reason = check_ready(context);

    if (reason != LEA_R_NONE)
        return reason;
    (void)capacity;
    if (self->unit_size == 0)
        reason = lea_reason_for(
            lea_xts_crypt_unit(&self->xts, context->encrypting, context->iv, out, in, size));
    else
        reason = lea_reason_for(lea_xts_crypt_units(&self->xts, context->encrypting, context->iv,
                                                    self->unit_size, out, in, size));
    return lea_count_output(reason, written, size);
}

static enum lea_reason unit_get_param(struct lea_context *context, enum lea_param_id id,
                                      OSSL_PARAM *param)
{
    if (id == LEA_PARAM_DATA_UNIT_SIZE)
        return lea_answer_number(param, xts_of(context)->unit_size);
    return lea_get_common_param(context, id, param);
}

static enum lea_reason unit_set_param(struct lea_context *context, enum lea_param_id id,
                                      const OSSL_PARAM *param)
{
    if (id == LEA_PARAM_DATA_UNIT_SIZE)
        return lea_read_unit_size(param, &xts_of(context)->unit_size);
    return lea_set_common_param(context, id, param);
}

static const OSSL_PARAM unit_gettable[] = {
    LEA_COMMON_GETTABLE,
    LEA_DESCRIBE_SIZE(LEA_CIPHER_PARAM_DATA_UNIT_SIZE),
    OSSL_PARAM_END,
};

static const OSSL_PARAM unit_settable[] = {
    LEA_COMMON_SETTABLE,
    LEA_DESCRIBE_SIZE(LEA_CIPHER_PARAM_DATA_UNIT_SIZE),
    OSSL_PARAM_END,
};

const struct lea_family lea_xts_family = {
    .mode = EVP_CIPH_XTS_MODE,
    .block_size = 1,
    .gettable = unit_gettable,
    .settable = unit_settable,
    .init = unit_init,
    .update = unit_update,
    .cipher = unit_update,
    .get_param = unit_get_param,
    .set_param = unit_set_param,
    SHARED_BY_BOTH_FAMILIES,
};

/* Every init begins a stream, from the last IV given. */
static enum lea_reason stream_init(struct lea_context *context, const uint8_t *key,
                                   const uint8_t *iv, size_t iv_size)
{
    (void)iv, (void)iv_size;
    lea_xts_stream_start(&xts_of(context)->stream, context->encrypting, context->iv);
    return take_key(context, key, lea_xts_stream_check_key);
}

static enum lea_reason stream_update(struct lea_context *context, uint8_t *out, size_t *written,
                                     size_t capacity, const uint8_t *in, size_t size)
{
    struct xts_context *self = xts_of(context);
    const enum lea_reason reason = check_ready(context);

    if (reason != LEA_R_NONE)
        return reason;
    return lea_reason_for(
        lea_xts_stream_update(&self->stream, &self->xts, out, written, capacity, in, size));
}

static enum lea_reason stream_final(struct lea_context *context, uint8_t *out, size_t *written,
                                    size_t capacity)
{
    struct xts_context *self = xts_of(context);
    const enum lea_reason reason = check_ready(context);

    if (reason != LEA_R_NONE)
        return reason;
    return lea_reason_for(lea_xts_stream_final(&self->stream, &self->xts, out, written, capacity));
}

/* Ignoring a unit size would give the caller another format than the one asked for. */
static enum lea_reason stream_set_param(struct lea_context *context, enum lea_param_id id,
                                        const OSSL_PARAM *param)
{
    if (id == LEA_PARAM_DATA_UNIT_SIZE)
        return LEA_R_STREAM_UNIT_IS_FIXED;
    return lea_set_common_param(context, id, param);
}

/*
 * `openssl enc` refuses XTS mode, so this reports none. EVP allows final one block of output, and
 * up to 31 bytes are held back for it: hence the block size.
 */
const struct lea_family lea_xts_stream_family = {
    .mode = EVP_CIPH_STREAM_CIPHER,
    .block_size = 2 * LEA_BLOCK_SIZE,
    .holds_back = true,
    .gettable = lea_common_gettable,
    .settable = lea_common_settable,
    .init = stream_init,
    .update = stream_update,
    .final = stream_final,
    .cipher = lea_update_or_final,
    .get_param = lea_get_common_param,
    .set_param = stream_set_param,
    SHARED_BY_BOTH_FAMILIES,
};

LEA_DEFINE_ENTRY_POINTS(xts)
LEA_DEFINE_ENTRY_POINTS(xts_stream)
