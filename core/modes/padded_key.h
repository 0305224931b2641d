/* The check of a key that the two stream ciphers share, which exist for `openssl enc`. */
#ifndef LEA_PADDED_KEY_H
#define LEA_PADDED_KEY_H

#include "cipher/constant_time.h"
#include "cipher/key.h"

/*
 * Returns whether the second half of a key is all zeros, as when `enc` has padded a short -K.
 * `size` is at most two LEA keys. Only the answer becomes public.
 */
static inline bool lea_key_looks_padded(const uint8_t *key, size_t size)
{
    static const uint8_t zeros[LEA_MAX_KEY_SIZE] = {0};

    return lea_secrets_equal(key + size / 2, zeros, size / 2);
}

#endif
