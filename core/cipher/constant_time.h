/* Decisions about secrets, made without a branch or an address that depends on them. */
#ifndef LEA_CONSTANT_TIME_H
#define LEA_CONSTANT_TIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cipher/bytes.h"
#include "cipher/key.h"

/* Returns `value`, hidden from the optimiser, which could otherwise turn a mask into a branch. */
static inline uint32_t lea_opaque(uint32_t value)
{
    __asm__("" : "+r"(value));
    return value;
}

/* Returns all ones if a < b, and zero otherwise. Both must be below 2^31. */
static inline uint32_t lea_mask_less(uint32_t a, uint32_t b)
{
    return 0 - (lea_opaque(a - b) >> 31);
}

/*
 * Returns `verdict` and marks it as public, so that code may branch on it. This is the only way to
 * make public a value computed from secrets. Use it only for what the caller learns anyway: a final
 * result or a length.
 */
uint32_t lea_declassify(uint32_t verdict);

/* Returns whether `a` and `b` are equal. Reads every byte, and reveals only the result. */
static inline bool lea_secrets_equal(const uint8_t *a, const uint8_t *b, size_t size)
{
    uint32_t difference = 0;
    size_t i = 0;

    for (; size - i >= sizeof difference; i += sizeof difference)
        difference = lea_opaque(difference | (lea_load_le32(a + i) ^ lea_load_le32(b + i)));
    for (; i < size; i++)
        difference = lea_opaque(difference | (uint32_t)(a[i] ^ b[i]));
    return lea_declassify(lea_mask_less((difference >> 1) | (difference & 1), 1)) != 0;
}

/*
 * Returns whether the second half of `key` is all zeros, as when `openssl enc` has padded a short
 * -K. `size` is at most 2 * LEA_MAX_KEY_SIZE. Reveals only the result.
 */
static inline bool lea_key_looks_padded(const uint8_t *key, size_t size)
{
    static const uint8_t zeros[LEA_MAX_KEY_SIZE] = {0};

    return lea_secrets_equal(key + size / 2, zeros, size / 2);
}

#endif
