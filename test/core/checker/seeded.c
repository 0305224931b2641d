#include "seeded.h"

#include "cipher/bytes.h"

/* Marsaglia's xorshift: few instructions, which is what counts under an emulator. */
static uint64_t next(void)
{
    static uint64_t state = 0x4c45412d4b533332;

    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

void seeded_fill(void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += 8)
        lea_store_le64((uint8_t *)bytes + at, next());
}

size_t seeded_below(size_t limit)
{
    return (size_t)(next() >> 32) % limit;
}

void seeded_order(size_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = seeded_below(i + 1);

        numbers[i] = numbers[other];
        numbers[other] = i;
    }
}
