/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* Byte order, XOR and wiping: independent of the host's endianness and of alignment. */
#ifndef LEA_BYTES_H
#define LEA_BYTES_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define LEA_32_BIT (__SIZEOF_POINTER__ == 4)

#define LEA_NATIVE(bits, x) (x)
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define LEA_LITTLE(bits, x) (x)
#define LEA_BIG(bits, x) __builtin_bswap##bits(x)
#else
#define LEA_LITTLE(bits, x) __builtin_bswap##bits(x)
#define LEA_BIG(bits, x) (x)
#endif

/* Defines lea_load_<name>() and lea_store_<name>(), such as lea_load_le32(). */
#ifdef __riscv
/* There GCC's memcpy() would pass an unaligned value through the stack, and leave it behind. */
#define LEA_DEFINE_ACCESS(name, bits, ORDER)                                                       \
    struct __attribute__((__packed__, __may_alias__)) lea_unaligned_##name {                       \
        uint##bits##_t value;                                                                      \
    };                                                                                             \
    static inline uint##bits##_t lea_load_##name(const uint8_t *bytes)                             \
    {                                                                                              \
        return ORDER(bits, ((const struct lea_unaligned_##name *)bytes)->value);                   \
    }                                                                                              \
    static inline void lea_store_##name(uint8_t *bytes, uint##bits##_t value)                      \
    {                                                                                              \
        ((struct lea_unaligned_##name *)bytes)->value = ORDER(bits, value);                        \
    }
#else
#define LEA_DEFINE_ACCESS(name, bits, ORDER)                                                       \
    static inline uint##bits##_t lea_load_##name(const uint8_t *bytes)                             \
    {                                                                                              \
        uint##bits##_t value;                                                                      \
        memcpy(&value, bytes, sizeof value);                                                       \
        return ORDER(bits, value);                                                                 \
    }                                                                                              \
    static inline void lea_store_##name(uint8_t *bytes, uint##bits##_t value)                      \
    {                                                                                              \
        value = ORDER(bits, value);                                                                \
        memcpy(bytes, &value, sizeof value);                                                       \
    }
#endif

LEA_DEFINE_ACCESS(le32, 32, LEA_LITTLE)
LEA_DEFINE_ACCESS(le64, 64, LEA_LITTLE)
LEA_DEFINE_ACCESS(be32, 32, LEA_BIG)
LEA_DEFINE_ACCESS(be64, 64, LEA_BIG)
LEA_DEFINE_ACCESS(native64, 64, LEA_NATIVE)

/* out = a ^ b, for one 16-byte block. `out` may be either input. */
static inline void lea_xor_block(uint8_t *out, const uint8_t *a, const uint8_t *b)
{
#if LEA_32_BIT
    /* A value wider than a register would leave a copy of the secret on the stack. */
    for (size_t at = 0; at < 16; at += sizeof(uint32_t))
        lea_store_le32(out + at, lea_load_le32(a + at) ^ lea_load_le32(b + at));
#else
    /* The halves are not an array, because GCC for POWER would leave that on the stack. */
    const uint64_t low = lea_load_native64(a) ^ lea_load_native64(b);
    const uint64_t high = lea_load_native64(a + 8) ^ lea_load_native64(b + 8);

    lea_store_native64(out, low);
    lea_store_native64(out + 8, high);
#endif
}

/*
 * Copies one 16-byte block without calling memcpy(), which may keep a secret in its own registers.
 * On RISC-V, compilers call it even for a constant size, unless they know the alignment.
 */
static inline void lea_copy_block(uint8_t *out, const uint8_t *in)
{
#ifdef __riscv
    for (size_t at = 0; at < 16; at += sizeof(uint32_t)) {
        lea_store_le32(out + at, lea_load_le32(in + at));
        __asm__ volatile("" : : : "memory");
    }
#else
    memcpy(out, in, 16);
#endif
}

/* Zeroes `secret`. The empty assembly statement stops the compiler from removing the stores. */
static inline void lea_wipe(void *secret, size_t size)
{
    memset(secret, 0, size);
    __asm__ volatile("" : : "r"(secret) : "memory");
}

#endif
