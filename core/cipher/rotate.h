/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* 32-bit rotations, defined for any count. */
#ifndef LEA_ROTATE_H
#define LEA_ROTATE_H

#include <stdint.h>

static inline uint32_t rotate_left(uint32_t word, unsigned count)
{
    return word << (count & 31) | word >> (-count & 31);
}

static inline uint32_t rotate_right(uint32_t word, unsigned count)
{
    return rotate_left(word, -count);
}

#endif
