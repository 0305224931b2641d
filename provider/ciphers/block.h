/* What the modes that work on whole blocks share: ECB, CBC, CBC-CTS and XTS. */
#ifndef LEA_CIPHER_BLOCK_H
#define LEA_CIPHER_BLOCK_H

#include "ciphers/settings.h"
#include "modes/block_mode.h"

struct lea_block_context {
    struct lea_context common;
    struct lea_block_mode mode;

    /* For CBC's data units. These fields fit in the structure's padding, so they cost no memory. */
    uint32_t unit_size; /* in bytes; 0 if data units are not in use */
    uint32_t iv_count;
    uint32_t ivs_used : 31;          /* how many IVs have been used since the last init */
    uint32_t unit_ivs_were_used : 1; /* whether any has been used since the IVs were set */
};

static inline struct lea_block_mode *lea_block_mode_of(struct lea_context *context)
{
    return &((struct lea_block_context *)context)->mode;
}

/* Implementations of the struct lea_family callbacks with the same names. */

/* Every init begins a message, so one without an IV rewinds CBC to the last IV given. */
static inline enum lea_reason lea_block_init(struct lea_context *context, const uint8_t *key,
                                             const uint8_t *iv, size_t iv_size)
{
    (void)iv, (void)iv_size;
    if (key != NULL)
        lea_block_mode_set_key(lea_block_mode_of(context), context->provider->backend, key,
                               context->key_size);
    lea_block_mode_start(lea_block_mode_of(context), context->encrypting,
                         context->iv_size != 0 ? context->iv : NULL);
    return LEA_R_NONE;
}

static inline enum lea_reason lea_block_update(struct lea_context *context, uint8_t *out,
                                               size_t *written, size_t capacity, const uint8_t *in,
                                               size_t size)
{
    return lea_reason_for(lea_block_mode_update(lea_block_mode_of(context), context->padded, out,
                                                written, capacity, in, size));
}

static inline enum lea_reason lea_block_final(struct lea_context *context, uint8_t *out,
                                              size_t *written, size_t capacity)
{
    return lea_reason_for(
        lea_block_mode_final(lea_block_mode_of(context), context->padded, out, written, capacity));
}

static inline enum lea_reason lea_block_cipher(struct lea_context *context, uint8_t *out,
                                               size_t *written, size_t capacity, const uint8_t *in,
                                               size_t size)
{
    (void)capacity;
    return lea_count_output(
        lea_reason_for(lea_block_mode_crypt(lea_block_mode_of(context), out, in, size)), written,
        size);
}

static inline enum lea_reason lea_block_get_param(struct lea_context *context, enum lea_param_id id,
                                                  OSSL_PARAM *param)
{
    if (id == LEA_PARAM_UPDATED_IV)
        return lea_answer_octets(param, lea_block_mode_of(context)->chain, context->iv_size);
    return lea_get_common_param(context, id, param);
}

/*
 * Reads `data-unit-size` for CBC or XTS into `*size`. 0 is valid. On failure, `*size` is unchanged.
 */
enum lea_reason lea_read_unit_size(const OSSL_PARAM *param, size_t *size);

#endif
