/* What the modes that work on whole blocks share: ECB, CBC, CBC-CTS and XTS. */
#ifndef LEA_CIPHER_BLOCK_H
#define LEA_CIPHER_BLOCK_H

#include "ciphers/settings.h"
#include "modes/block_mode.h"

struct lea_block_context {
    struct lea_context common;
    struct lea_block_mode mode;

    /* For CBC's data units. Here they fill what would be padding, so they cost no memory. */
    uint32_t unit_size; /* 0 unless updates are data units */
    uint32_t iv_count;
    uint32_t ivs_used : 31;          /* since the last init */
    uint32_t unit_ivs_were_used : 1; /* since they were set */
};

enum lea_reason lea_block_init(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                               size_t iv_size);
lea_update_step lea_block_update, lea_block_cipher;
lea_final_step lea_block_final;
enum lea_reason lea_block_get_param(struct lea_context *context, enum lea_param_id id,
                                    OSSL_PARAM *param);

/*
 * Reads `data-unit-size`, which may be 0, for CBC or XTS. A failure leaves `*size` as it was.
 */
enum lea_reason lea_read_unit_size(const OSSL_PARAM *param, size_t *size);

#endif
