/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* The end of an XTS data unit that is not whole blocks (IEEE 1619). */
#ifndef LEA_XTS_STEALING_H
#define LEA_XTS_STEALING_H

#include <stdbool.h>

#include "cipher/kernels.h"

/*
 * From the encrypted `tweak`, which is spent. `size` is over 16, and no multiple of it. `out`
 * either equals `in` or doesn't overlap it.
 */
void lea_xts_crypt_and_steal(const struct lea_backend *backend, const struct lea_key *key,
                             bool encrypting, uint8_t tweak[LEA_BLOCK_SIZE], uint8_t *out,
                             const uint8_t *in, size_t size);

#endif
