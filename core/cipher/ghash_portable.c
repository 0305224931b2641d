/*
 * GHASH without tables or carry-less instructions.
 *
 * A block read as a big-endian number is GHASH's polynomial with its coefficients reversed. In that
 * order the modulus is P = x^128 + x^127 + x^126 + x^121 + 1, and GHASH's product of a and b is
 * a * b * x / x^128 mod P. The factor x goes into the hash key once, and the division is a
 * Montgomery reduction (RFC 8452, appendix A).
 */
#include "cipher/backends.h"
#include "cipher/bytes.h"
#include "cipher/residue.h"

struct wide {
    uint64_t low, high;
};

/*
 * A carry-less product from integer multiplications. Each factor is split into four, every fourth
 * bit. A column of a partial product then sums at most eight ones, so its carries stay within the
 * three unused bits above it, and are masked away.
 */
static inline uint64_t multiply_32(uint32_t a, uint32_t b)
{
    const uint64_t every_fourth = 0x1111111111111111;
    uint64_t product = 0;

#pragma GCC unroll 4
    for (unsigned column = 0; column < 4; column++) {
        uint64_t sum = 0;

#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; i++)
            sum ^= (a & every_fourth << i) * (b & every_fourth << ((column - i) & 3));
        product |= sum & every_fourth << column;
    }
    return product;
}

/* Karatsuba, here and in `multiply`: three half-size products instead of four. */
static inline struct wide multiply_64(uint64_t a, uint64_t b)
{
    const uint64_t low = multiply_32((uint32_t)a, (uint32_t)b);
    const uint64_t high = multiply_32((uint32_t)(a >> 32), (uint32_t)(b >> 32));
    const uint64_t middle =
        multiply_32((uint32_t)(a ^ a >> 32), (uint32_t)(b ^ b >> 32)) ^ low ^ high;

    return (struct wide){low ^ middle << 32, high ^ middle >> 32};
}

/* Divides by x^64: adds the multiple of P that cancels `lowest`, the word below `rest`. */
static inline struct wide reduce_word(uint64_t lowest, struct wide rest)
{
    return (struct wide){rest.low ^ lowest << 63 ^ lowest << 62 ^ lowest << 57,
                         rest.high ^ lowest ^ lowest >> 1 ^ lowest >> 2 ^ lowest >> 7};
}

/* a * b / x^128 mod P */
static inline struct wide multiply(struct wide a, struct wide b)
{
    const struct wide low = multiply_64(a.low, b.low);
    const struct wide high = multiply_64(a.high, b.high);
    const struct wide sums = multiply_64(a.low ^ a.high, b.low ^ b.high);
    const uint64_t shared = low.high ^ high.low;
    const struct wide middle = reduce_word(
        low.low, (struct wide){shared ^ sums.low ^ low.low, shared ^ sums.high ^ high.high});

    return reduce_word(middle.low, (struct wide){middle.high, high.high});
}

static LEA_SPILLS void ghash_init(struct lea_ghash_key *key, const uint8_t h[LEA_BLOCK_SIZE])
{
    const uint64_t high = lea_load_be64(h);
    const uint64_t low = lea_load_be64(h + 8);
    const uint64_t overflow = -(high >> 63);

    key->words[0] = low << 1 ^ (overflow & 1);
    key->words[1] = (high << 1 | low >> 63) ^ (overflow & 0xc200000000000000);
}

static LEA_SPILLS void ghash_update(const struct lea_ghash_key *key, uint8_t digest[LEA_BLOCK_SIZE],
                                    const uint8_t *in, size_t blocks)
{
    const struct wide h = {key->words[0], key->words[1]};
    struct wide sum = {lea_load_be64(digest + 8), lea_load_be64(digest)};

    for (; blocks > 0; blocks--, in += LEA_BLOCK_SIZE) {
        sum.high ^= lea_load_be64(in);
        sum.low ^= lea_load_be64(in + 8);
        sum = multiply(sum, h);
    }
    lea_store_be64(digest, sum.high);
    lea_store_be64(digest + 8, sum.low);
}

void lea_portable_ghash_init(struct lea_ghash_key *key, const uint8_t h[LEA_BLOCK_SIZE])
{
    ghash_init(key, h);
    lea_clear_spills();
}

void lea_portable_ghash_update(const struct lea_ghash_key *key, uint8_t digest[LEA_BLOCK_SIZE],
                               const uint8_t *in, size_t blocks)
{
    ghash_update(key, digest, in, blocks);
    lea_clear_spills();
}
