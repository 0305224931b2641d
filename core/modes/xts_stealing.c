/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
#include "modes/xts_stealing.h"

#include "modes/buffers.h"

/* Multiplies by x^count, modulo x^128 + x^7 + x^2 + x + 1. `product` may be `tweak`. */
static void advance_tweak(uint8_t product[LEA_BLOCK_SIZE], const uint8_t tweak[LEA_BLOCK_SIZE],
                          size_t count)
{
    uint64_t low = lea_load_le64(tweak);
    uint64_t high = lea_load_le64(tweak + 8);

    while (count != 0) {
        const size_t shift = lea_min(count, 64 - 7); /* so that the reduction stays within `low` */
        const uint64_t overflow = high >> (64 - shift);

        high = (high << shift) | (low >> (64 - shift));
        low = (low << shift) ^ (overflow << 7) ^ (overflow << 2) ^ (overflow << 1) ^ overflow;
        count -= shift;
    }
    lea_store_le64(product, low);
    lea_store_le64(product + 8, high);
}

/*
 * Decrypts whole blocks, but the last under the tweak after its own, which is left in `tweak`.
 * Masking that block with the difference of the two lets it share a pass with those before it.
 */
static void decrypt_before_stealing(const struct lea_backend *backend, const struct lea_key *key,
                                    uint8_t tweak[LEA_BLOCK_SIZE], uint8_t *out, const uint8_t *in,
                                    size_t blocks)
{
    const size_t late = (blocks - 1) % LEA_WHOLE_PASSES_BLOCKS + 1;
    const size_t early_size = (blocks - late) * LEA_BLOCK_SIZE;
    uint8_t *last = out + (blocks - 1) * LEA_BLOCK_SIZE;
    struct {
        uint8_t own[LEA_BLOCK_SIZE];
        uint8_t difference[LEA_BLOCK_SIZE];
    } masks;

    if (early_size != 0)
        backend->xts_decrypt(key, out, in, blocks - late, tweak);
    advance_tweak(masks.own, tweak, late - 1);
    advance_tweak(masks.difference, masks.own, 1);
    lea_xor_block(masks.difference, masks.difference, masks.own);

    if (out != in)
        memcpy(out + early_size, in + early_size, late * LEA_BLOCK_SIZE);
    lea_xor_block(last, last, masks.difference);
    backend->xts_decrypt(key, out + early_size, out + early_size, late, tweak);
    lea_xor_block(last, last, masks.difference);

    memcpy(tweak, masks.own, LEA_BLOCK_SIZE);
    lea_wipe(&masks, sizeof masks);
}

/* The input's tail trades places with the start of the `last` whole block, which goes again. */
static void steal(const struct lea_backend *backend, const struct lea_key *key, bool encrypting,
                  const uint8_t tweak[LEA_BLOCK_SIZE], uint8_t *last, const uint8_t *tail,
                  size_t tail_size)
{
    for (size_t i = 0; i < tail_size; i++) {
        const uint8_t byte = tail[i];

        last[LEA_BLOCK_SIZE + i] = last[i];
        last[i] = byte;
    }
    lea_xor_block(last, last, tweak);
    if (encrypting)
        backend->encrypt_block(key, last, last);
    else
        backend->decrypt_block(key, last, last);
    lea_xor_block(last, last, tweak);
}

void lea_xts_crypt_and_steal(const struct lea_backend *backend, const struct lea_key *key,
                             bool encrypting, uint8_t tweak[LEA_BLOCK_SIZE], uint8_t *out,
                             const uint8_t *in, size_t size)
{
    const size_t whole = lea_round_down_to_blocks(size);

    if (encrypting)
        backend->xts_encrypt(key, out, in, whole / LEA_BLOCK_SIZE, tweak);
    else
        decrypt_before_stealing(backend, key, tweak, out, in, whole / LEA_BLOCK_SIZE);
    steal(backend, key, encrypting, tweak, out + whole - LEA_BLOCK_SIZE, in + whole, size - whole);
}
