/*
 * LEA-n-CBC: one message, data units, or a batch. The extension holds the units' IVs or the batch.
 */
#include <string.h>

#include "ciphers/block.h"
#include "ciphers/dispatch.h"
#include "ciphers/pipeline.h"
#include "modes/cbc_batch.h"
#include "modes/cbc_units.h"

struct cbc_batch {
    struct lea_batch common;
    struct lea_cbc_batch cbc;
};

static struct lea_block_context *cbc_of(struct lea_context *context)
{
    return (struct lea_block_context *)context;
}

/*
 * An init rewinds units to their first IV, as it rewinds a message. But a caller who gives an IV to
 * encrypt with means not to repeat one, so then units' IVs that have been used are dropped.
 */
static enum lea_reason cbc_init(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                                size_t iv_size)
{
    struct lea_block_context *self = cbc_of(context);

    if (self->unit_ivs_were_used && iv != NULL && context->encrypting)
        self->iv_count = 0;
    self->ivs_used = 0;
    return lea_block_init(context, key, iv, iv_size);
}

static enum lea_reason crypt_units(struct lea_context *context, uint8_t *out, size_t *written,
                                   size_t capacity, const uint8_t *in, size_t size)
{
    struct lea_block_context *self = cbc_of(context);
    const size_t units = size / self->unit_size;

    if (size % self->unit_size != 0)
        return LEA_R_XTS_PARTIAL_UNIT;
    if (size > capacity)
        return LEA_R_OUTPUT_TOO_SMALL;
    if (units > self->iv_count - self->ivs_used)
        return LEA_R_TOO_FEW_UNIT_IVS;
    if (units != 0) {
        const uint8_t *ivs = (const uint8_t *)context->extension->contents;

        lea_cbc_crypt_units(&self->mode, ivs + (size_t)self->ivs_used * LEA_BLOCK_SIZE,
                            self->unit_size, out, in, units);
        self->unit_ivs_were_used = true;
    }
    self->ivs_used = (self->ivs_used + units) & INT32_MAX;
    *written = size;
    return LEA_R_NONE;
}

static bool lacks_iv(const struct lea_context *context)
{
    return !context->has_iv && context->provider->edition->needs_iv;
}

static enum lea_reason cbc_update(struct lea_context *context, uint8_t *out, size_t *written,
                                  size_t capacity, const uint8_t *in, size_t size)
{
    if (cbc_of(context)->unit_size != 0)
        return crypt_units(context, out, written, capacity, in, size);
    return lacks_iv(context) ? LEA_R_NO_IV
                             : lea_block_update(context, out, written, capacity, in, size);
}

static enum lea_reason cbc_cipher(struct lea_context *context, uint8_t *out, size_t *written,
                                  size_t capacity, const uint8_t *in, size_t size)
{
    if (cbc_of(context)->unit_size != 0)
        return crypt_units(context, out, written, capacity, in, size);
    return lacks_iv(context) ? LEA_R_NO_IV
                             : lea_block_cipher(context, out, written, capacity, in, size);
}

/* Units are never padded. */
static enum lea_reason cbc_final(struct lea_context *context, uint8_t *out, size_t *written,
                                 size_t capacity)
{
    if (cbc_of(context)->unit_size != 0)
        return LEA_R_NONE;
    return lacks_iv(context) ? LEA_R_NO_IV : lea_block_final(context, out, written, capacity);
}

static enum lea_reason set_unit_size(struct lea_block_context *self, const OSSL_PARAM *param)
{
    size_t size = 0;
    const enum lea_reason reason = lea_read_unit_size(param, &size);

    if (reason != LEA_R_NONE)
        return reason;
    if (size != 0 && self->common.batching != LEA_NOT_BATCHING)
        return LEA_R_UNITS_IN_BATCH;
    /* What a message has held back would be lost. */
    if (size != 0 && self->mode.backlog.size != 0)
        return LEA_R_XTS_PARTIAL_UNIT;
    self->unit_size = (uint32_t)size;
    return LEA_R_NONE;
}

static enum lea_reason set_unit_ivs(struct lea_block_context *self, const OSSL_PARAM *param)
{
    const uint8_t *ivs = lea_param_octets(param);
    const size_t size = param->data_size;

    if (self->common.batching != LEA_NOT_BATCHING)
        return LEA_R_UNITS_IN_BATCH;
    if (ivs == NULL)
        return LEA_R_BAD_PARAMETER;
    if (size == 0 || size % LEA_BLOCK_SIZE != 0 || size / LEA_BLOCK_SIZE > LEA_MAX_DATA_UNIT_IVS)
        return LEA_R_BAD_UNIT_IVS;

    void *copy = lea_context_reserve_extension(&self->common, size);

    if (copy == NULL)
        return LEA_R_OUT_OF_MEMORY;
    memcpy(copy, ivs, size);
    self->iv_count = (uint32_t)(size / LEA_BLOCK_SIZE);
    self->ivs_used = 0;
    self->unit_ivs_were_used = false;
    return LEA_R_NONE;
}

static enum lea_reason cbc_set_param(struct lea_context *context, enum lea_param_id id,
                                     const OSSL_PARAM *param)
{
    if (id != LEA_PARAM_DATA_UNIT_SIZE && id != LEA_PARAM_DATA_UNIT_IVS)
        return lea_set_common_param(context, id, param);
    return (id == LEA_PARAM_DATA_UNIT_SIZE ? set_unit_size : set_unit_ivs)(cbc_of(context), param);
}

static enum lea_reason cbc_get_param(struct lea_context *context, enum lea_param_id id,
                                     OSSL_PARAM *param)
{
    if (id == LEA_PARAM_DATA_UNIT_SIZE)
        return lea_answer_number(param, cbc_of(context)->unit_size);
    if (id == LEA_PARAM_UPDATED_IV)
        return lea_block_get_param(context, id, param);
    return lea_get_batch_param(context, id, param);
}

static struct lea_cbc_batch *batch_of(struct lea_context *context)
{
    return &((struct cbc_batch *)lea_batch_of(context))->cbc;
}

static enum lea_reason batch_check_iv_size(const struct lea_context *context, size_t iv_size)
{
    if (((const struct lea_block_context *)context)->unit_size != 0)
        return LEA_R_UNITS_IN_BATCH;
    return iv_size == LEA_BLOCK_SIZE ? LEA_R_NONE : LEA_R_BAD_IV_LENGTH;
}

static void batch_start(struct lea_context *context, const uint8_t *const *ivs, size_t count,
                        size_t iv_size)
{
    (void)iv_size;
    cbc_of(context)->iv_count = 0;
    lea_cbc_batch_start(batch_of(context), ivs, count);
}

static enum lea_reason batch_update(struct lea_context *context, const struct lea_pieces *pieces)
{
    return lea_reason_for(
        lea_cbc_batch_update(batch_of(context), &cbc_of(context)->mode, context->padded, pieces));
}

static enum lea_reason batch_final(struct lea_context *context, const struct lea_pieces *pieces,
                                   lea_message_set *failed)
{
    return lea_reason_for(lea_cbc_batch_final(batch_of(context), &cbc_of(context)->mode,
                                              context->padded, pieces, failed));
}

static const struct lea_batch_family batch_family = {
    sizeof(struct cbc_batch), batch_check_iv_size, batch_start, batch_update, batch_final,
};

static const OSSL_PARAM cbc_gettable[] = {
    LEA_COMMON_GETTABLE,
    LEA_BATCH_GETTABLE,
    LEA_DESCRIBE_SIZE(LEA_CIPHER_PARAM_DATA_UNIT_SIZE),
    OSSL_PARAM_END,
};

static const OSSL_PARAM cbc_settable[] = {
    LEA_COMMON_SETTABLE,
    LEA_DESCRIBE_SIZE(LEA_CIPHER_PARAM_DATA_UNIT_SIZE),
    LEA_DESCRIBE_OCTETS(LEA_CIPHER_PARAM_DATA_UNIT_IVS),
    OSSL_PARAM_END,
};

const struct lea_family lea_cbc_family = {
    .mode = EVP_CIPH_CBC_MODE,
    .block_size = LEA_BLOCK_SIZE,
    .iv_size = LEA_BLOCK_SIZE,
    .key_count = 1,
    .holds_back = true,
    .leaves_no_secret = true,
    .gettable = cbc_gettable,
    .settable = cbc_settable,
    .context_size = sizeof(struct lea_block_context),
    .init = cbc_init,
    .update = cbc_update,
    .final = cbc_final,
    .cipher = cbc_cipher,
    .batch = &batch_family,
    .get_param = cbc_get_param,
    .set_param = cbc_set_param,
};

LEA_DEFINE_ENTRY_POINTS(cbc)
