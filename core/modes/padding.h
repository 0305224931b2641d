/* The padding of PKCS #7. */
#ifndef LEA_PADDING_H
#define LEA_PADDING_H

#include "cipher/constant_time.h"
#include "cipher/key.h"

/* Returns the padding's length, 1 to 16 bytes, or 0 if it is malformed. Reveals nothing else. */
static inline size_t lea_measure_padding(const uint8_t block[LEA_BLOCK_SIZE])
{
    const uint32_t claimed = block[LEA_BLOCK_SIZE - 1];
    uint32_t wrong = lea_mask_less(LEA_BLOCK_SIZE, claimed) & 1;

    for (uint32_t i = 0; i < LEA_BLOCK_SIZE; i++)
        wrong |= lea_mask_less(lea_opaque(i), claimed) & (block[LEA_BLOCK_SIZE - 1 - i] ^ claimed);
    return lea_declassify(claimed & lea_mask_less(wrong, 1));
}

#endif
