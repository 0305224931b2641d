/* The padding of PKCS #7. */
#ifndef LEA_PADDING_H
#define LEA_PADDING_H

#include "cipher/constant_time.h"
#include "cipher/key.h"

/*
 * Pads the `size` bytes at `text`, which are fewer than 16, to a block. Writes 16 bytes after them.
 */
static inline void lea_pad(uint8_t *text, size_t size)
{
    memset(text + size, (int)(LEA_BLOCK_SIZE - size), LEA_BLOCK_SIZE);
}

/* Returns the padding's length, 1 to 16 bytes, or 0 if it is malformed. Reveals nothing else. */
static inline size_t lea_measure_padding(const uint8_t block[LEA_BLOCK_SIZE])
{
    const uint32_t top_bits = 0x80808080;
    const uint32_t claimed = block[LEA_BLOCK_SIZE - 1];
    const uint32_t twice = lea_opaque(claimed << 8 | claimed); /* not by a multiplication */
    const uint32_t repeated = twice << 16 | twice;
    uint32_t distances = 0x0d0e0f10; /* of a word's four bytes from the block's end */
    uint32_t wrong = lea_mask_less(LEA_BLOCK_SIZE, claimed) & top_bits;

    /* Each byte's top bit answers for that byte, and nothing carries into the next. */
#pragma GCC unroll 4
    for (size_t at = 0; at < LEA_BLOCK_SIZE; at += sizeof wrong, distances -= 0x04040404) {
        const uint32_t difference = lea_load_le32(block + at) ^ repeated;
        const uint32_t differs = ((difference & ~top_bits) + ~top_bits) | difference;
        const uint32_t is_padding = (repeated | top_bits) - distances;

        wrong |= differs & is_padding & top_bits;
    }
    return lea_declassify(claimed & lea_mask_less(wrong >> 1, 1));
}

#endif
