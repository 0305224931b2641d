/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* The end of an XTS data unit whose size isn't a multiple of 16 bytes (IEEE 1619). */
#ifndef LEA_XTS_STEALING_H
#define LEA_XTS_STEALING_H

#include <stdbool.h>

#include "cipher/kernels.h"

/*
 * Encrypts or decrypts the end of a data unit, with ciphertext stealing. `tweak` must already be
 * encrypted. Don't use its value after this call. `size` is more than 16 bytes, and not a multiple
 * of 16. `out` either equals `in` or doesn't overlap it.
 */
void lea_xts_crypt_and_steal(const struct lea_backend *backend, const struct lea_key *key,
                             bool encrypting, uint8_t tweak[LEA_BLOCK_SIZE], uint8_t *out,
                             const uint8_t *in, size_t size);

#endif
