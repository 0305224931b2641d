/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* CTR's counter: the whole block, big-endian. It is public, so code may branch on it. */
#ifndef LEA_COUNTER_H
#define LEA_COUNTER_H

#include "cipher/bytes.h"
#include "cipher/kernels.h"

/* Adds one to a big-endian number of `size` bytes, wrapping. */
static inline void lea_increment(uint8_t *number, size_t size)
{
    while (size != 0 && ++number[size - 1] == 0)
        size--;
}

static inline void lea_decrement(uint8_t *number, size_t size)
{
    while (size != 0 && number[size - 1]-- == 0)
        size--;
}

/*
 * Encrypts or decrypts `blocks` blocks, at least one, with a 128-bit counter. The `ctr32` kernel
 * increments only 32 bits, so the work is split wherever those bits carry.
 */
static inline void lea_ctr128(const struct lea_backend *backend, const struct lea_key *key,
                              uint8_t *out, const uint8_t *in, size_t blocks,
                              uint8_t counter[LEA_BLOCK_SIZE])
{
    do {
        const uint64_t until_carry =
            (UINT64_C(1) << 32) - lea_load_be32(counter + LEA_COUNT_OFFSET);
        const size_t run = blocks < until_carry ? blocks : (size_t)until_carry;

        backend->ctr32(key, out, in, run, counter);
        if (run == until_carry)
            lea_increment(counter, LEA_COUNT_OFFSET);
        out += run * LEA_BLOCK_SIZE;
        in += run * LEA_BLOCK_SIZE;
        blocks -= run;
    } while (blocks != 0);
}

#endif
