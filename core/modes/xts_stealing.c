/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
#include "modes/xts_stealing.h"

#include "modes/buffers.h"

/* Multiplies by x^count, modulo x^128 + x^7 + x^2 + x + 1. `product` may be `tweak`. */
static LEA_SPILLS void advance_tweak(uint8_t product[LEA_BLOCK_SIZE],
                                     const uint8_t tweak[LEA_BLOCK_SIZE], size_t count)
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
 * A word at a time, as the serial kernels store: a wider load would have to wait until those stores
 * had reached the cache. The empty assembly keeps the compiler from joining the words.
 */
static LEA_NOINLINE_IF_TIGHT void mask(uint8_t *out, const uint8_t *in,
                                       const uint8_t tweak[LEA_BLOCK_SIZE])
{
#pragma GCC unroll 4
    for (size_t at = 0; at < LEA_BLOCK_SIZE; at += sizeof(uint32_t)) {
        uint32_t word = lea_load_le32(in + at) ^ lea_load_le32(tweak + at);

        __asm__("" : "+r"(word));
        lea_store_le32(out + at, word);
    }
    if (LEA_32_BIT)
        lea_clear_registers();
}

static inline void crypt_block(lea_block_kernel *kernel, const struct lea_key *key,
                               const uint8_t tweak[LEA_BLOCK_SIZE], uint8_t *out, const uint8_t *in)
{
    mask(out, in, tweak);
    kernel(key, out, out);
    mask(out, out, tweak);
}

/* The input's tail takes the place of the start of the `last` whole block, which moves after it. */
static void trade_places(uint8_t *last, const uint8_t *tail, size_t size)
{
    size_t at = 0;

    for (; size - at >= sizeof(uint32_t); at += sizeof(uint32_t)) {
        const uint32_t word = lea_load_le32(tail + at);

        lea_store_le32(last + LEA_BLOCK_SIZE + at, lea_load_le32(last + at));
        lea_store_le32(last + at, word);
    }
    for (; at < size; at++) {
        const uint8_t byte = tail[at];

        last[LEA_BLOCK_SIZE + at] = last[at];
        last[at] = byte;
    }
}

static void encrypt(const struct lea_backend *backend, const struct lea_key *key,
                    uint8_t tweak[LEA_BLOCK_SIZE], uint8_t *out, const uint8_t *in, size_t blocks,
                    size_t tail_size)
{
    uint8_t *last = out + (blocks - 1) * LEA_BLOCK_SIZE;

    backend->xts_encrypt(key, out, in, blocks, tweak);
    trade_places(last, in + blocks * LEA_BLOCK_SIZE, tail_size);
    crypt_block(backend->encrypt_block, key, tweak, last, last);
}

/*
 * The last whole block goes first, under the tweak after its own. What it becomes then shares a
 * pass with the blocks before it, so those are copied to the output, a few passes at most.
 */
static void decrypt(const struct lea_backend *backend, const struct lea_key *key,
                    uint8_t tweak[LEA_BLOCK_SIZE], uint8_t *out, const uint8_t *in, size_t blocks,
                    size_t tail_size)
{
    const size_t late = (blocks - 1) % LEA_WHOLE_PASSES_BLOCKS + 1;
    const size_t late_at = (blocks - late) * LEA_BLOCK_SIZE;
    const size_t last_at = (blocks - 1) * LEA_BLOCK_SIZE;
    uint8_t next_tweak[LEA_BLOCK_SIZE];

    if (late_at != 0)
        backend->xts_decrypt(key, out, in, blocks - late, tweak);
    if (out != in)
        memcpy(out + late_at, in + late_at, last_at - late_at);
    advance_tweak(next_tweak, tweak, late);
#if LEA_32_BIT || defined(__riscv) /* where 64-bit words come in pieces, which get spilled */
    lea_clear_spills();
#endif
    crypt_block(backend->decrypt_block, key, next_tweak, out + last_at, in + last_at);
    trade_places(out + last_at, in + last_at + LEA_BLOCK_SIZE, tail_size);
    backend->xts_decrypt(key, out + late_at, out + late_at, late, tweak);
    lea_wipe(next_tweak, sizeof next_tweak);
}

void lea_xts_crypt_and_steal(const struct lea_backend *backend, const struct lea_key *key,
                             bool encrypting, uint8_t tweak[LEA_BLOCK_SIZE], uint8_t *out,
                             const uint8_t *in, size_t size)
{
    (encrypting ? encrypt : decrypt)(backend, key, tweak, out, in, size / LEA_BLOCK_SIZE,
                                     size % LEA_BLOCK_SIZE);
}
