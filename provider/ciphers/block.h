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

/* Implementations of the struct lea_family callbacks with the same names. */
enum lea_reason lea_block_init(struct lea_context *context, const uint8_t *key, const uint8_t *iv,
                               size_t iv_size);
lea_update_step lea_block_update, lea_block_cipher;
lea_final_step lea_block_final;
enum lea_reason lea_block_get_param(struct lea_context *context, enum lea_param_id id,
                                    OSSL_PARAM *param);

/*
 * Reads `data-unit-size` for CBC or XTS into `*size`. 0 is valid. On failure, `*size` is unchanged.
 */
enum lea_reason lea_read_unit_size(const OSSL_PARAM *param, size_t *size);

#endif
