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
 * Carry-less products come from integer multiplications. Each factor is split into four, every
 * fourth bit. While a column of a partial product sums at most 15 ones, its carries stay within the
 * three unused bits above it, and are masked away.
 */
#define EVERY_FOURTH UINT64_C(0x1111111111111111)

/* A 64-bit factor that comes from the hash key, in the form that multiply_64() takes. */
#define FACTOR_WORDS 5

#ifdef __SIZEOF_INT128__

__extension__ typedef unsigned __int128 uint128;

/* A column could sum 16 ones, so the factor's four lowest bits are a fifth piece. */
static inline void split(uint64_t pieces[FACTOR_WORDS], uint64_t factor)
{
    for (unsigned i = 0; i < 4; i++)
        pieces[i] = factor & EVERY_FOURTH << (i + 4);
    pieces[4] = factor & 15;
}

/* Returns a * b, without carries. Each product is used at once, so that few are spilled. */
static inline struct wide multiply_64(uint64_t a, const uint64_t b[FACTOR_WORDS])
{
    struct wide product = {0, 0};

#pragma GCC unroll 5
    for (unsigned column = 0; column < 5; column++) {
        /* The fifth piece's products with every fourth bit don't overlap, so nothing carries. */
        const uint64_t mask = column < 4 ? EVERY_FOURTH << column : UINT64_MAX;
        struct wide sum = {0, 0};

#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; i++) {
            const uint128 part =
                (uint128)(a & EVERY_FOURTH << i) * b[column < 4 ? (column - i) & 3 : 4];

            sum.low ^= (uint64_t)part;
            sum.high ^= (uint64_t)(part >> 64);
            __asm__ volatile("" : "+r"(sum.low), "+r"(sum.high) : : "memory");
        }
        product.low ^= sum.low & mask;
        product.high ^= sum.high & mask;
        __asm__ volatile("" : "+r"(product.low), "+r"(product.high));
    }
    return product;
}

#else

static inline uint64_t multiply_32(uint32_t a, uint32_t b)
{
    uint64_t product = 0;

#pragma GCC unroll 4
    for (unsigned column = 0; column < 4; column++) {
        uint64_t sum = 0;

#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; i++)
            sum ^= (a & EVERY_FOURTH << i) * (b & EVERY_FOURTH << ((column - i) & 3));
        product |= sum & EVERY_FOURTH << column;
    }
    return product;
}

static inline void split(uint64_t pieces[FACTOR_WORDS], uint64_t factor)
{
    pieces[0] = factor;
}

/* Karatsuba, here and in `multiply`: three half-size products instead of four. */
static inline struct wide multiply_64(uint64_t a, const uint64_t pieces[FACTOR_WORDS])
{
    const uint64_t b = pieces[0];
    const uint64_t low = multiply_32((uint32_t)a, (uint32_t)b);
    const uint64_t high = multiply_32((uint32_t)(a >> 32), (uint32_t)(b >> 32));
    const uint64_t middle =
        multiply_32((uint32_t)(a ^ a >> 32), (uint32_t)(b ^ b >> 32)) ^ low ^ high;

    return (struct wide){low ^ middle << 32, high ^ middle >> 32};
}

#endif

/* Divides by x^64: adds the multiple of P that cancels `lowest`, the word below `rest`. */
static inline struct wide reduce_word(uint64_t lowest, struct wide rest)
{
    return (struct wide){rest.low ^ lowest << 63 ^ lowest << 62 ^ lowest << 57,
                         rest.high ^ lowest ^ lowest >> 1 ^ lowest >> 2 ^ lowest >> 7};
}

/* struct lea_ghash_key holds the hash key's low half, its high half and their XOR. */
enum {
    LOW_AT = 0,
    HIGH_AT = FACTOR_WORDS,
    SUM_AT = 2 * FACTOR_WORDS
};

/* a * the hash key / x^128 mod P */
static inline struct wide multiply(struct wide a, const struct lea_ghash_key *key)
{
    const struct wide low = multiply_64(a.low, key->words + LOW_AT);
    const struct wide high = multiply_64(a.high, key->words + HIGH_AT);
    const struct wide sums = multiply_64(a.low ^ a.high, key->words + SUM_AT);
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
    const struct wide scaled = {low << 1 ^ (overflow & 1),
                                (high << 1 | low >> 63) ^ (overflow & 0xc200000000000000)};

    split(key->words + LOW_AT, scaled.low);
    split(key->words + HIGH_AT, scaled.high);
    split(key->words + SUM_AT, scaled.low ^ scaled.high);
}

static LEA_SPILLS void ghash_update(const struct lea_ghash_key *key, uint8_t digest[LEA_BLOCK_SIZE],
                                    const uint8_t *in, size_t blocks)
{
    struct wide sum = {lea_load_be64(digest + 8), lea_load_be64(digest)};

    for (; blocks > 0; blocks--, in += LEA_BLOCK_SIZE) {
        sum.high ^= lea_load_be64(in);
        sum.low ^= lea_load_be64(in + 8);
        sum = multiply(sum, key);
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
