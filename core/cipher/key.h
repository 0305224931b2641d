/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* The LEA key schedule (KS X 3246, ISO/IEC 29192-2). */
#ifndef LEA_KEY_H
#define LEA_KEY_H

#include <stddef.h>
#include <stdint.h>

#define LEA_BLOCK_SIZE ((size_t)16)
#define LEA_MAX_KEY_SIZE ((size_t)32)
#define LEA_MAX_ROUNDS 32

/* The assembly reads this structure: key.c pins the offsets that it relies on. */
struct lea_key {
    /* The standard's six words a round. */
    _Alignas(16) uint32_t words[LEA_MAX_ROUNDS][6];
    /*
     * For decryption only. Each of its steps ends with an XOR and the next begins with one, so
     * the vector kernels apply both at once: K5 of the round above ^ K0, K1 ^ K2, and K3 ^ K4.
     * The top round has none above it, and holds K0 alone.
     */
    uint32_t merged[LEA_MAX_ROUNDS][3];
    uint32_t rounds; /* 24, 28 or 32: always a multiple of four */
};

/* Expands a key of 16, 24 or 32 bytes (the caller checks) for the encrypting kernels alone. */
void lea_set_encrypt_key(struct lea_key *key, const uint8_t *bytes, size_t size);

/* The same, for the kernels of both directions. */
void lea_set_key(struct lea_key *key, const uint8_t *bytes, size_t size);

#endif
