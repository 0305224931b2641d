/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
#include "cipher/key.h"

#include "cipher/bytes.h"
#include "cipher/residue.h"
#include "cipher/rotate.h"

_Static_assert(offsetof(struct lea_key, words) == 0, "the assembly relies on this offset");
_Static_assert(offsetof(struct lea_key, merged) == 768, "the assembly relies on this offset");
_Static_assert(offsetof(struct lea_key, rounds) == 1152, "the assembly relies on this offset");

/* The standard's delta: the hexadecimal digits of the square root of 766995 ("LEA" in ASCII). */
static const uint32_t delta[8] = {0xc3efe9db, 0x44626b02, 0x79e27c8a, 0x78df30ec,
                                  0x715ea49e, 0xc785da0a, 0xe04ef22a, 0xe5c40957};

/* Advances the key word that stands at `position` (0 to 5) in `round`, and returns it. */
static inline uint32_t advance(uint32_t *word, unsigned key_words, unsigned round,
                               unsigned position)
{
    static const unsigned char rotation[6] = {1, 3, 6, 11, 13, 17};
    const uint32_t constant = rotate_left(delta[round % key_words], round + position);

    *word = rotate_left(*word + constant, rotation[position]);
    return *word;
}

/*
 * The three schedules are unrolled, so that the constants fold and the key words stay in registers.
 * Applications that change the key with every message pay for this each time.
 */

static void expand_128(struct lea_key *key, const uint8_t *bytes)
{
    uint32_t t[4];

#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        t[i] = lea_load_le32(bytes + 4 * i);
#pragma GCC unroll 24
    for (unsigned round = 0; round < 24; round++) {
        uint32_t *words = key->words[round];

        words[0] = advance(&t[0], 4, round, 0);
        words[1] = words[3] = words[5] = advance(&t[1], 4, round, 1);
        words[2] = advance(&t[2], 4, round, 2);
        words[4] = advance(&t[3], 4, round, 3);
    }
    key->rounds = 24;
}

/* Each round takes the next six of the six or eight key words, in a circle. */
static inline __attribute__((always_inline)) void
expand_long(struct lea_key *key, const uint8_t *bytes, unsigned key_words, unsigned rounds)
{
    uint32_t t[8];

#pragma GCC unroll 8
    for (size_t i = 0; i < key_words; i++)
        t[i] = lea_load_le32(bytes + 4 * i);
#pragma GCC unroll 32
    for (unsigned round = 0; round < rounds; round++) {
#pragma GCC unroll 6
        for (unsigned i = 0; i < 6; i++)
            key->words[round][i] = advance(&t[(6 * round + i) % key_words], key_words, round, i);
    }
    key->rounds = rounds;
}

static LEA_SPILLS void expand(struct lea_key *key, const uint8_t *bytes, size_t size)
{
    if (size == 16)
        expand_128(key, bytes);
    else if (size == 24)
        expand_long(key, bytes, 6, 28);
    else
        expand_long(key, bytes, 8, 32);
}

static LEA_SPILLS void merge(struct lea_key *key)
{
    uint32_t above = 0;

    for (size_t round = key->rounds; round-- > 0;) {
        const uint32_t *words = key->words[round];

        key->merged[round][0] = above ^ words[0];
        key->merged[round][1] = words[1] ^ words[2];
        key->merged[round][2] = words[3] ^ words[4];
        above = words[5];
    }
}

void lea_set_encrypt_key(struct lea_key *key, const uint8_t *bytes, size_t size)
{
    expand(key, bytes, size);
    lea_clear_spills();
}

void lea_set_key(struct lea_key *key, const uint8_t *bytes, size_t size)
{
    expand(key, bytes, size);
    merge(key);
    lea_clear_spills();
}
