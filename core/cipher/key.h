/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* The LEA key schedule (KS X 3246, ISO/IEC 29192-2). */
#ifndef LEA_KEY_H
#define LEA_KEY_H

#include <stddef.h>
#include <stdint.h>

#define LEA_BLOCK_SIZE ((size_t)16)
#define LEA_MAX_KEY_SIZE ((size_t)32)
#define LEA_MAX_ROUNDS 32

/* An expanded key. The assembly reads this structure, so key.c asserts the fields' offsets. */
struct lea_key {
    /* The round keys: six words for each round, K0 to K5, as in the standard. */
    _Alignas(16) uint32_t words[LEA_MAX_ROUNDS][6];
    /*
     * For decryption only. Each decryption step ends with an XOR and the next step begins with one,
     * so the vector kernels apply both at once. A round's three words are (K5 of the following
     * round) ^ K0, K1 ^ K2, and K3 ^ K4. In the last round, the first word is just K0.
     */
    uint32_t merged[LEA_MAX_ROUNDS][3];
    uint32_t rounds; /* 24, 28 or 32: always a multiple of four */
};

/* Expands a key for encryption only. The caller checks that `size` is 16, 24 or 32 bytes. */
void lea_set_encrypt_key(struct lea_key *key, const uint8_t *bytes, size_t size);

/* Like lea_set_encrypt_key(), but for both encryption and decryption. */
void lea_set_key(struct lea_key *key, const uint8_t *bytes, size_t size);

#endif
