/*
 * LEA on many blocks at once, in the vector extensions of GCC and Clang. The including file defines
 * VECTOR_BITS as 128 or 256.
 *
 * A group is four vectors. In memory they hold consecutive blocks. For the rounds they are
 * transposed, so that vector w holds word w of every block, and each lane computes one block.
 */
#ifndef LEA_VECTOR_ROUNDS_H
#define LEA_VECTOR_ROUNDS_H

#include <stdbool.h>

#include "cipher/bytes.h"
#include "cipher/key.h"

typedef uint32_t vector __attribute__((vector_size(VECTOR_BITS / 8)));

/* The bytes of one block, at any address. */
typedef uint8_t block __attribute__((vector_size(16), aligned(1), may_alias));

/*
 * A pass works on several groups, so that each has work to do while the others wait for results.
 * 32-bit x86 has registers for only one group. There the others stay in the pass's memory, which
 * is faster than the compiler's spills, and the waits are longer.
 */
#ifdef __i386__
#define GROUPS 8
#define GROUPS_IN_REGISTERS 1
#else
#define GROUPS 4
#define GROUPS_IN_REGISTERS GROUPS
#endif
#define GROUP_BLOCKS ((size_t)VECTOR_BITS / 32)
#define PASS_BLOCKS (GROUPS * GROUP_BLOCKS)

typedef vector group[4];

union pass {
    block blocks[PASS_BLOCKS];
    group groups[GROUPS];
};

/* Everything here is inlined and unrolled, so that the groups stay in registers. */
#define INLINED static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 12")

/* Makes a vector from the listed elements of `a` and `b`, which are numbered as one array. */
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (__typeof__(a)){__VA_ARGS__})
#endif

/*
 * In each 128 bits, PICK takes four words: 0 to 3 are those of `a`, and 4 to 7 those of `b`. So a
 * wider group is transposed as two narrow ones, which share its blocks in turns.
 */
#if VECTOR_BITS == 128
#define PICK SHUFFLE
#define BLOCK_IN_EACH_LANE ((vector){0, 1, 2, 3})
#else
#define BLOCK_IN_EACH_LANE ((vector){0, 2, 4, 6, 1, 3, 5, 7})
#define IN_HALF(half, i) (4 * (half) + (i) + (i) / 4 * 4)
#define FOUR_IN_HALF(half, i, j, k, l)                                                             \
    IN_HALF(half, i), IN_HALF(half, j), IN_HALF(half, k), IN_HALF(half, l)
#define PICK(a, b, ...) SHUFFLE(a, b, FOUR_IN_HALF(0, __VA_ARGS__), FOUR_IN_HALF(1, __VA_ARGS__))
#endif

INLINED vector rotated_left(vector words, unsigned count)
{
    return words << count | words >> (32 - count);
}

/* Converts between LEA's little-endian words and the processor's. */
INLINED vector little_endian(vector words)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    const block bytes = (block)words;

    return (vector)SHUFFLE(bytes, bytes, 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
#else
    return words;
#endif
}

/* Turns the groups that hold `blocks` blocks into words, or back: it is its own inverse. */
static inline void transpose(union pass *pass, size_t blocks)
{
    for (size_t g = 0; g * GROUP_BLOCKS < blocks; g++) {
        vector *x = pass->groups[g];
        const vector low01 = PICK(x[0], x[1], 0, 4, 1, 5);
        const vector high01 = PICK(x[0], x[1], 2, 6, 3, 7);
        const vector low23 = PICK(x[2], x[3], 0, 4, 1, 5);
        const vector high23 = PICK(x[2], x[3], 2, 6, 3, 7);

        x[0] = little_endian(PICK(low01, low23, 0, 1, 4, 5));
        x[1] = little_endian(PICK(low01, low23, 2, 3, 6, 7));
        x[2] = little_endian(PICK(high01, high23, 0, 1, 4, 5));
        x[3] = little_endian(PICK(high01, high23, 2, 3, 6, 7));
    }
}

INLINED void copy_groups(group to[], group from[], size_t count)
{
    UNROLLED
    for (size_t g = 0; g < count; g++) {
        UNROLLED
        for (size_t word = 0; word < 4; word++)
            to[g][word] = from[g][word];
    }
}

/*
 * Does or undoes one of a round's three steps, in `count` groups. Step s replaces word s + 1 with
 * the rotated sum of the words s and s + 1, each under its key.
 *
 * The standard then moves every word down by one place. Here the words stay where they are, and
 * their numbers move up with `round`. After four rounds, each is back in its place.
 */
INLINED void run_step(bool encrypting, group x[], size_t count, const uint32_t round_key[6],
                      size_t round, size_t step)
{
    static const unsigned rotations[3] = {9, 32 - 5, 32 - 3};
    const uint32_t first_key = round_key[2 * step];
    const uint32_t second_key = round_key[2 * step + 1];

    UNROLLED
    for (size_t g = 0; g < count; g++) {
        const vector first = x[g][(round + step) % 4] ^ first_key;
        vector *second = &x[g][(round + step + 1) % 4];

        if (encrypting)
            *second = rotated_left(first + (*second ^ second_key), rotations[step]);
        else
            *second = (rotated_left(*second, 32 - rotations[step]) - first) ^ second_key;
    }
    /* Otherwise the compiler loads later steps' keys early, and runs out of registers. */
    __asm__ volatile("" : : : "memory");
}

/* Encryption takes the rounds upwards and their steps downwards. Decryption does the reverse. */
INLINED void crypt_groups(bool encrypting, const struct lea_key *key, group text[], size_t count)
{
    const size_t rounds = key->rounds;
    group registers[GROUPS];
    group *x = count <= GROUPS_IN_REGISTERS ? registers : text;

    copy_groups(x, text, count);
    for (size_t done = 0; done < rounds; done += 4) {
        const uint32_t(*four_keys)[6] = &key->words[encrypting ? done : rounds - done - 4];

        __asm__("" : "+r"(four_keys)); /* keeps every key at a small positive offset, for s390x */
        UNROLLED
        for (size_t i = 0; i < 12; i++) {
            const size_t round = encrypting ? i / 3 : 3 - i / 3;

            run_step(encrypting, x, count, four_keys[round], round, encrypting ? 2 - i % 3 : i % 3);
        }
    }
    copy_groups(text, x, count);
}

/* Each count of groups is a copy of the rounds, so there are only three. */
INLINED void crypt_pass(bool encrypting, const struct lea_key *key, union pass *pass, size_t blocks)
{
    if (blocks > PASS_BLOCKS / 2)
        crypt_groups(encrypting, key, pass->groups, GROUPS);
    else if (blocks > PASS_BLOCKS / 4)
        crypt_groups(encrypting, key, pass->groups, GROUPS / 2);
    else
        for (size_t g = 0; g * GROUP_BLOCKS < blocks; g++)
            crypt_groups(encrypting, key, &pass->groups[g], 1);
}

/* Encrypts or decrypts, in place, at least the first `blocks` blocks of a transposed pass. */
typedef void pass_cipher(const struct lea_key *key, union pass *pass, size_t blocks);

static __attribute__((noinline)) void encrypt(const struct lea_key *key, union pass *pass,
                                              size_t blocks)
{
    crypt_pass(true, key, pass, blocks);
}

static __attribute__((noinline)) void decrypt(const struct lea_key *key, union pass *pass,
                                              size_t blocks)
{
    crypt_pass(false, key, pass, blocks);
}

#endif
