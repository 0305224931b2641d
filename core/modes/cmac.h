/* CMAC (SP 800-38B), both for itself and as a part of SIV. */
#ifndef LEA_CMAC_H
#define LEA_CMAC_H

#include "cipher/kernels.h"

#define LEA_CMAC_SIZE LEA_BLOCK_SIZE
#define LEA_CMAC_PADDING 0x80 /* the byte that follows the data in a partial last block */

struct lea_cmac_key {
    struct lea_key key;
    uint8_t whole_mask[LEA_BLOCK_SIZE];  /* K1, for a last block that is whole */
    uint8_t padded_mask[LEA_BLOCK_SIZE]; /* K2, for a last block that is padded */
    const struct lea_backend *backend;
};

/* A message that arrives in pieces. It starts as all zero. */
struct lea_cmac {
    uint8_t chain[LEA_BLOCK_SIZE];
    uint8_t held[LEA_BLOCK_SIZE]; /* the latest block, which may turn out to be the last */
    size_t held_size;
};

/* `size` is 16, 24 or 32 bytes. */
void lea_cmac_set_key(struct lea_cmac_key *key, const struct lea_backend *backend,
                      const uint8_t *bytes, size_t size);

void lea_cmac_update(struct lea_cmac *cmac, const struct lea_cmac_key *key, const uint8_t *in,
                     size_t size);

/*
 * Adds the last `size` bytes of a message to `chain`, which then holds the MAC. `chain` starts as
 * zeros, or as the CBC-MAC of earlier whole blocks. `size` is 0 only for an empty message.
 */
void lea_cmac_finish(const struct lea_cmac_key *key, uint8_t chain[LEA_BLOCK_SIZE],
                     const uint8_t *in, size_t size);

/* Multiplies by x, modulo x^128 + x^7 + x^2 + x + 1, big-endian. `product` may be `block`. */
void lea_double_block(uint8_t product[LEA_BLOCK_SIZE], const uint8_t block[LEA_BLOCK_SIZE]);

#endif
