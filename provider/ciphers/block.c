/* LEA-n-ECB, and what CBC has in common with it. */
#include "ciphers/block.h"

#include "modes/xts.h"

LEA_CHECK_CONTEXT(struct lea_block_context);

static struct lea_block_mode *mode_of(struct lea_context *context)
{
    return &((struct lea_block_context *)context)->mode;
}

/* Every init begins a message, so one without an IV rewinds CBC to the last IV given. */
enum lea_reason lea_block_init(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                               size_t iv_size)
{
    (void)iv, (void)iv_size;
    if (key != NULL)
        lea_block_mode_set_key(mode_of(context), context->provider->backend, key,
                               context->key_size);
    lea_block_mode_start(mode_of(context), context->encrypting,
                         context->iv_size != 0 ? context->iv : NULL);
    return LEA_R_NONE;
}

enum lea_reason lea_block_update(struct lea_context *context, uint8_t *out, size_t *written,
                                 size_t capacity, const uint8_t *in, size_t size)
{
    return lea_reason_for(
        lea_block_mode_update(mode_of(context), context->padded, out, written, capacity, in, size));
}

enum lea_reason lea_block_final(struct lea_context *context, uint8_t *out, size_t *written,
                                size_t capacity)
{
    return lea_reason_for(
        lea_block_mode_final(mode_of(context), context->padded, out, written, capacity));
}

enum lea_reason lea_block_cipher(struct lea_context *context, uint8_t *out, size_t *written,
                                 size_t capacity, const uint8_t *in, size_t size)
{
    (void)capacity;
    return lea_count_output(lea_reason_for(lea_block_mode_crypt(mode_of(context), out, in, size)),
                            written, size);
}

enum lea_reason lea_block_get_param(struct lea_context *context, enum lea_param_id id,
                                    OSSL_PARAM *param)
{
    if (id == LEA_PARAM_UPDATED_IV)
        return lea_answer_octets(param, mode_of(context)->chain, context->iv_size);
    return lea_get_common_param(context, id, param);
}

enum lea_reason lea_read_unit_size(const OSSL_PARAM *param, size_t *size)
{
    size_t value = 0;

    if (!lea_param_read_number(param, &value))
        return LEA_R_BAD_PARAMETER;
    if (value != 0 && !lea_xts_is_unit_size(value))
        return LEA_R_XTS_BAD_UNIT_SIZE;
    *size = value;
    return LEA_R_NONE;
}

const struct lea_family lea_ecb_family = {
    .mode = EVP_CIPH_ECB_MODE,
    .block_size = LEA_BLOCK_SIZE,
    .key_count = 1,
    .holds_back = true,
    .gettable = lea_common_gettable,
    .settable = lea_common_settable,
    .context_size = sizeof(struct lea_block_context),
    .init = lea_block_init,
    .update = lea_block_update,
    .final = lea_block_final,
    .cipher = lea_block_cipher,
    .get_param = lea_block_get_param,
    .set_param = lea_set_common_param,
};
