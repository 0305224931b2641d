/* XTS (IEEE 1619), on whole data units. */
#ifndef LEA_XTS_H
#define LEA_XTS_H

#include <stdbool.h>

#include "cipher/bytes.h"
#include "cipher/kernels.h"
#include "modes/status.h"

/* The standard's limit of 2^20 blocks. */
#define LEA_XTS_MAX_UNIT_SIZE (LEA_BLOCK_SIZE << 20)

struct lea_xts {
    struct lea_key data_key;
    struct lea_key tweak_key;
    const struct lea_backend *backend;
};

/*
 * Returns LEA_OK if `key` may be used to encrypt. A key for decryption doesn't have to pass this
 * check, so that data from other implementations can be read.
 */
enum lea_status lea_xts_check_key(const uint8_t *key, size_t size);

/*
 * Sets the keys for both directions. `key` is the data key followed by the tweak key, `size` bytes
 * in all.
 */
void lea_xts_set_key(struct lea_xts *xts, const struct lea_backend *backend, const uint8_t *key,
                     size_t size);

/* Encrypts or decrypts one whole data unit, of 16 bytes to 16 MiB. `out` may overlap `in`. */
enum lea_status lea_xts_crypt_unit(const struct lea_xts *xts, bool encrypting,
                                   const uint8_t iv[LEA_BLOCK_SIZE], uint8_t *out,
                                   const uint8_t *in, size_t size);

/* Returns whether lea_xts_crypt_units() accepts data units of `size` bytes. */
static inline bool lea_xts_is_unit_size(size_t size)
{
    return size != 0 && size % LEA_BLOCK_SIZE == 0 && size <= LEA_XTS_MAX_UNIT_SIZE;
}

/*
 * Encrypts or decrypts one or more whole data units. Unit i uses the tweak `iv` + i. `out` may
 * overlap `in`.
 */
enum lea_status lea_xts_crypt_units(const struct lea_xts *xts, bool encrypting,
                                    const uint8_t iv[LEA_BLOCK_SIZE], size_t unit_size,
                                    uint8_t *out, const uint8_t *in, size_t size);

/* Sets `sum` to `iv` + `units`, as 128-bit little-endian numbers. `sum` may be `iv`. */
static inline void lea_xts_add_to_iv(uint8_t sum[LEA_BLOCK_SIZE], const uint8_t iv[LEA_BLOCK_SIZE],
                                     uint64_t units)
{
    const uint64_t low = lea_load_le64(iv) + units;

    lea_store_le64(sum + 8, lea_load_le64(iv + 8) + (low < units));
    lea_store_le64(sum, low);
}

/*
 * Encrypts or decrypts part of a data unit. `tweak` must already be encrypted, and is updated for
 * the next part. `size` is at least 16 bytes. If `size` is not a multiple of 16, this part ends the
 * unit. `out` either equals `in` or doesn't overlap it.
 */
void lea_xts_crypt_part(const struct lea_xts *xts, bool encrypting, uint8_t tweak[LEA_BLOCK_SIZE],
                        uint8_t *out, const uint8_t *in, size_t size);

#endif
