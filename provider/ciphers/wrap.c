/* LEA-n-WRAP and LEA-n-WRAP-PAD, where one update is the whole key. An IV is the check value. */
#include "modes/wrap.h"

#include "ciphers/dispatch.h"

struct wrap_context {
    struct lea_context common;
    struct lea_wrap wrap;
    enum lea_reason
        verdict; /* for the final: a key that never came is an empty one, and too short */
    bool is_done;
};
LEA_CHECK_CONTEXT(struct wrap_context);

static struct wrap_context *wrap_of(struct lea_context *context)
{
    return (struct wrap_context *)context;
}

static enum lea_reason wrap_init(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                                 size_t iv_size)
{
    struct wrap_context *self = wrap_of(context);

    (void)iv, (void)iv_size;
    if (key != NULL)
        lea_set_key(&self->wrap.key, key, context->key_size);
    self->wrap.backend = context->provider->backend;
    self->wrap.pads = context->iv_size != LEA_SEMIBLOCK_SIZE;
    self->verdict = LEA_R_WRAP_BAD_LENGTH;
    self->is_done = false;
    return LEA_R_NONE;
}

static enum lea_reason wrap_update(struct lea_context *context, uint8_t *out, size_t *written,
                                   size_t capacity, const uint8_t *in, size_t size)
{
    struct wrap_context *self = wrap_of(context);
    const uint8_t *check = context->has_iv ? context->iv : NULL;
    const size_t needed = lea_wrap_output_size(self->wrap.pads, context->encrypting, size);

    /* An unwrapping's update is its verdict, so only a wrapping may begin with an empty one. */
    if (size == 0 && (self->is_done || context->encrypting))
        return LEA_R_NONE;
    /* As from OpenSSL 4.0. `enc` would otherwise write pieces that it can't read back. */
    if (self->is_done && out != NULL) {
        self->verdict = LEA_R_WRAP_SECOND_UPDATE;
        return self->verdict;
    }
    if (needed == 0)
        return LEA_R_WRAP_BAD_LENGTH;
    if (out == NULL)
        return lea_count_output(LEA_R_NONE, written, needed);
    /* EVP states one semiblock more than the input, but its manual has the caller give two. */
    if (needed > capacity && capacity != size + LEA_SEMIBLOCK_SIZE)
        return LEA_R_OUTPUT_TOO_SMALL;
    self->is_done = true;
    if (context->encrypting) {
        lea_wrap_key(&self->wrap, check, out, in, size);
        self->verdict = LEA_R_NONE;
        return lea_count_output(LEA_R_NONE, written, needed);
    }
    self->verdict = lea_reason_for(lea_unwrap_key(&self->wrap, check, out, written, in, size));
    return self->verdict;
}

static enum lea_reason wrap_final(struct lea_context *context, uint8_t *out, size_t *written,
                                  size_t capacity)
{
    (void)out, (void)capacity;
    return lea_count_output(wrap_of(context)->verdict, written, 0);
}

#define WRAP_FAMILY(check_size)                                                                    \
    {                                                                                              \
        .mode = EVP_CIPH_WRAP_MODE, .block_size = LEA_SEMIBLOCK_SIZE, .iv_size = (check_size),     \
        .key_count = 1, .custom_iv = true, .holds_back = true, .tells_output_size = true,          \
        .gettable = lea_common_gettable, .settable = lea_common_settable,                          \
        .context_size = sizeof(struct wrap_context), .init = wrap_init, .update = wrap_update,     \
        .final = wrap_final, .cipher = lea_update_or_final, .get_param = lea_get_common_param,     \
        .set_param = lea_set_common_param,                                                         \
    }

const struct lea_family lea_wrap_family = WRAP_FAMILY(LEA_SEMIBLOCK_SIZE);
const struct lea_family lea_wrap_pad_family = WRAP_FAMILY(LEA_SEMIBLOCK_SIZE / 2);

LEA_DEFINE_ENTRY_POINTS(wrap)
LEA_DEFINE_ENTRY_POINTS(wrap_pad)
