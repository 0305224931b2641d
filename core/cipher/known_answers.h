/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* The self-test of a back end's kernels. */
#ifndef LEA_KNOWN_ANSWERS_H
#define LEA_KNOWN_ANSWERS_H

#include <stdbool.h>

#include "cipher/kernels.h"

#define LEA_TRIAL_SIZE ((size_t)4096)
#define LEA_TRIAL_LANES ((size_t)49)

/*
 * Working memory for the tests. The caller allocates it, because it is too large for a stack in the
 * Linux module. It holds no secrets.
 */
struct lea_trial {
    const struct lea_backend *backend;
    size_t key_size;
    uint8_t pattern[8 * LEA_BLOCK_SIZE]; /* the start of `text`, used as keys, IVs and AAD */
    uint8_t text[LEA_TRIAL_SIZE];
    uint8_t tag[LEA_BLOCK_SIZE]; /* zeros, unless the test computes a MAC */
    struct lea_key key;
    struct lea_lane lanes[LEA_TRIAL_LANES];
    uint8_t chains[LEA_TRIAL_LANES][LEA_BLOCK_SIZE];
};

struct lea_known_answer {
    const char *name;
    void (*run)(struct lea_trial *trial, bool encrypting);
    size_t key_size;
    uint64_t checksum; /* of the ciphertext and the tag */
};

/* Sets up `trial` and tests every kernel. Returns the name of the test that failed, or NULL. */
const char *lea_find_wrong_kernel(struct lea_trial *trial, const struct lea_backend *backend);

/*
 * Runs one more test, and returns whether it passed. `trial` must have passed
 * lea_find_wrong_kernel() and every test since.
 */
bool lea_trial_passes(struct lea_trial *trial, const struct lea_known_answer *answer);

#endif
