/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* What the modes share in handling their callers' buffers. */
#ifndef LEA_MODES_BUFFERS_H
#define LEA_MODES_BUFFERS_H

#include <stdbool.h>

#include "cipher/bytes.h"
#include "cipher/key.h"
#include "cipher/residue.h"

static inline size_t lea_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t lea_round_down_to_blocks(size_t size)
{
    return size - size % LEA_BLOCK_SIZE;
}

static inline size_t lea_round_up_to_blocks(size_t size)
{
    return lea_round_down_to_blocks(size + LEA_BLOCK_SIZE - 1);
}

/* Returns how many of `total` bytes can be processed as whole blocks, keeping `reserve` back. */
static inline size_t lea_ready_size(size_t total, size_t reserve)
{
    return lea_round_down_to_blocks(total - lea_min(total, reserve));
}

static inline bool lea_overlap(const uint8_t *a, size_t a_size, const uint8_t *b, size_t b_size)
{
    return (uintptr_t)b - (uintptr_t)a < a_size || (uintptr_t)a - (uintptr_t)b < b_size;
}

/*
 * Returns a pointer to the input that a kernel can use. If `in` partly overlaps `out`, moves the
 * input to `out` and returns `out`. Otherwise returns `in`.
 */
static inline const uint8_t *lea_resolve_overlap(uint8_t *out, const uint8_t *in, size_t size)
{
    if (out != in && lea_overlap(out, size, in, size))
        return memmove(out, in, size);
    return in;
}

/*
 * Copies `size` bytes, from `width` to twice that many, as two moves that may overlap each other.
 */
#define LEA_COPY_ENDS(out, in, size, width)                                                        \
    (memcpy(out, in, width), memcpy((out) + (size) - (width), (in) + (size) - (width), width))

/* The most bytes that lea_copy_few() takes. */
#define LEA_FEW_BYTES (2 * LEA_BLOCK_SIZE)

/* Copies like memcpy(), a call to which would take longer than so short a copy. */
static inline void lea_copy_few(uint8_t *out, const uint8_t *in, size_t size)
{
    if (size >= 8) {
        if (size >= 16)
            LEA_COPY_ENDS(out, in, size, 16);
        else
            LEA_COPY_ENDS(out, in, size, 8);
    } else if (size >= 4) {
        LEA_COPY_ENDS(out, in, size, 4);
    } else if (size != 0) {
        out[0] = in[0];
        out[size / 2] = in[size / 2];
        out[size - 1] = in[size - 1];
    }
}

/* Copies a few whole blocks. The empty assembly stops the compiler from calling memcpy(). */
static inline void lea_copy_blocks(uint8_t *out, const uint8_t *in, size_t size)
{
    for (size_t at = 0; at < size; at += LEA_BLOCK_SIZE) {
        lea_copy_block(out + at, in + at);
        __asm__ volatile("");
    }
}

/*
 * Prevents inlining on processors that run short of registers: 32-bit ones, and RISC-V, which loads
 * unaligned words byte by byte. There inlined code leaves keystream in callee-saved registers,
 * which the next call pushes to the stack. A separate function restores those registers on return,
 * and can clear the others.
 */
#if LEA_32_BIT || defined(__riscv)
#define LEA_NOINLINE_IF_TIGHT __attribute__((noinline, unused))
#else
#define LEA_NOINLINE_IF_TIGHT inline
#endif

/* out = a ^ b. `out` may be either input. */
static LEA_NOINLINE_IF_TIGHT void lea_xor_bytes(uint8_t *out, const uint8_t *a, const uint8_t *b,
                                                size_t size)
{
    size_t i = 0;

#if LEA_32_BIT
    /* The empty assembly keeps one word in flight. More would be spilled to the stack. */
    for (; size - i >= sizeof(uint32_t); i += sizeof(uint32_t)) {
        lea_store_le32(out + i, lea_load_le32(a + i) ^ lea_load_le32(b + i));
        __asm__ volatile("" : : : "memory");
    }
#else
#pragma GCC unroll 4
    for (; size - i >= LEA_BLOCK_SIZE; i += LEA_BLOCK_SIZE)
        lea_xor_block(out + i, a + i, b + i);
    if (size - i >= sizeof(uint64_t)) {
        lea_store_le64(out + i, lea_load_le64(a + i) ^ lea_load_le64(b + i));
        i += sizeof(uint64_t);
    }
    if (size - i >= sizeof(uint32_t)) {
        lea_store_le32(out + i, lea_load_le32(a + i) ^ lea_load_le32(b + i));
        i += sizeof(uint32_t);
    }
#endif
    for (; i < size; i++)
        out[i] = a[i] ^ b[i];
    if (LEA_32_BIT)
        lea_clear_registers();
}

#endif
