/* LEA-n-CBC-CTS, where one update is the whole message. */
#include "modes/cts.h"
#include "ciphers/block.h"
#include "ciphers/dispatch.h"

struct cts_context {
    struct lea_block_context cbc;
    enum lea_cts_variant variant;
    bool message_is_done;
};
LEA_CHECK_CONTEXT(struct cts_context);

static const char *const variant_names[] = {
    [LEA_CTS_CS1] = OSSL_CIPHER_CTS_MODE_CS1,
    [LEA_CTS_CS2] = OSSL_CIPHER_CTS_MODE_CS2,
    [LEA_CTS_CS3] = OSSL_CIPHER_CTS_MODE_CS3,
};

static struct cts_context *cts_of(struct lea_context *context)
{
    return (struct cts_context *)context;
}

static enum lea_reason cts_init(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                                size_t iv_size)
{
    cts_of(context)->message_is_done = false;
    return lea_block_init(context, key, iv, iv_size);
}

static enum lea_reason cts_update(struct lea_context *context, uint8_t *out, size_t *written,
                                  size_t capacity, const uint8_t *in, size_t size)
{
    struct cts_context *self = cts_of(context);

    if (out == NULL)
        return lea_count_output(size < LEA_BLOCK_SIZE ? LEA_R_CTS_TOO_SHORT : LEA_R_NONE, written,
                                size);
    if (self->message_is_done)
        return LEA_R_CTS_SECOND_UPDATE;
    (void)capacity;

    const enum lea_reason reason =
        lea_reason_for(lea_cts_crypt(&self->cbc.mode, self->variant, out, in, size));

    self->message_is_done = reason == LEA_R_NONE;
    return lea_count_output(reason, written, size);
}

static enum lea_reason cts_get_param(struct lea_context *context, enum lea_param_id id,
                                     OSSL_PARAM *param)
{
    if (id != LEA_PARAM_CTS_MODE)
        return lea_block_get_param(context, id, param);
    return lea_param_write_text(param, variant_names[cts_of(context)->variant])
               ? LEA_R_NONE
               : LEA_R_BAD_PARAMETER;
}

static enum lea_reason cts_set_param(struct lea_context *context, enum lea_param_id id,
                                     const OSSL_PARAM *param)
{
    if (id != LEA_PARAM_CTS_MODE)
        return lea_set_common_param(context, id, param);
    for (enum lea_cts_variant variant = LEA_CTS_CS1; variant <= LEA_CTS_CS3; variant++) {
        if (lea_param_is_name(param, variant_names[variant])) {
            cts_of(context)->variant = variant;
            return LEA_R_NONE;
        }
    }
    return LEA_R_CTS_BAD_MODE;
}

static const OSSL_PARAM cts_gettable[] = {
    LEA_COMMON_GETTABLE,
    OSSL_PARAM_utf8_string(OSSL_CIPHER_PARAM_CTS_MODE, NULL, 0),
    OSSL_PARAM_END,
};

static const OSSL_PARAM cts_settable[] = {
    LEA_COMMON_SETTABLE,
    OSSL_PARAM_utf8_string(OSSL_CIPHER_PARAM_CTS_MODE, NULL, 0),
    OSSL_PARAM_END,
};

const struct lea_family lea_cts_family = {
    .mode = EVP_CIPH_CBC_MODE,
    .block_size = LEA_BLOCK_SIZE,
    .iv_size = LEA_BLOCK_SIZE,
    .key_count = 1,
    .cts = true,
    .tells_output_size = true,
    .gettable = cts_gettable,
    .settable = cts_settable,
    .context_size = sizeof(struct cts_context),
    .init = cts_init,
    .update = cts_update,
    .cipher = lea_block_cipher, /* plain CBC on whole blocks, as with AES */
    .get_param = cts_get_param,
    .set_param = cts_set_param,
};

LEA_DEFINE_ENTRY_POINTS(cts)
