#include "modes/xts.h"

#include "cipher/constant_time.h"
#include "modes/buffers.h"
#include "modes/xts_stealing.h"

/* The units whose tweaks are encrypted together. */
#define BATCH_UNITS LEA_WHOLE_PASSES_BLOCKS

/* SP 800-38E forbids equal halves, which open a chosen-ciphertext attack (Rogaway, 2004). */
enum lea_status lea_xts_check_key(const uint8_t *key, size_t size)
{
    return lea_secrets_equal(key, key + size / 2, size / 2) ? LEA_XTS_EQUAL_HALVES : LEA_OK;
}

void lea_xts_set_key(struct lea_xts *xts, const struct lea_backend *backend, const uint8_t *key,
                     size_t size)
{
    xts->backend = backend;
    lea_set_key(&xts->data_key, key, size / 2);
    lea_set_encrypt_key(&xts->tweak_key, key + size / 2, size / 2);
}

void lea_xts_crypt_part(const struct lea_xts *xts, bool encrypting, uint8_t tweak[LEA_BLOCK_SIZE],
                        uint8_t *out, const uint8_t *in, size_t size)
{
    lea_mode_kernel *kernel = encrypting ? xts->backend->xts_encrypt : xts->backend->xts_decrypt;

    if (size % LEA_BLOCK_SIZE == 0)
        kernel(&xts->data_key, out, in, size / LEA_BLOCK_SIZE, tweak);
    else
        lea_xts_crypt_and_steal(xts->backend, &xts->data_key, encrypting, tweak, out, in, size);
}

enum lea_status lea_xts_crypt_unit(const struct lea_xts *xts, bool encrypting,
                                   const uint8_t iv[LEA_BLOCK_SIZE], uint8_t *out,
                                   const uint8_t *in, size_t size)
{
    uint8_t tweak[LEA_BLOCK_SIZE];

    if (size < LEA_BLOCK_SIZE)
        return LEA_XTS_TOO_SHORT;
    if (size > LEA_XTS_MAX_UNIT_SIZE)
        return LEA_XTS_TOO_LONG;
    xts->backend->encrypt_block(&xts->tweak_key, tweak, iv);
    lea_xts_crypt_part(xts, encrypting, tweak, out, lea_resolve_overlap(out, in, size), size);
    lea_wipe(tweak, sizeof tweak);
    return LEA_OK;
}

/* `tweaks` holds each unit's encrypted tweak, and is spent. */
static void crypt_batch(const struct lea_xts *xts, bool encrypting, uint8_t *tweaks,
                        size_t unit_size, uint8_t *out, const uint8_t *in, size_t size)
{
    const size_t unit_blocks = unit_size / LEA_BLOCK_SIZE;

    if (unit_blocks % LEA_SECTOR_GRAIN_BLOCKS == 0) {
        lea_sectors_kernel *kernel =
            encrypting ? xts->backend->xts_encrypt_sectors : xts->backend->xts_decrypt_sectors;

        kernel(&xts->data_key, out, in, size / LEA_BLOCK_SIZE, tweaks, unit_blocks);
        return;
    }
    for (size_t done = 0; done < size; done += unit_size, tweaks += LEA_BLOCK_SIZE)
        lea_xts_crypt_part(xts, encrypting, tweaks, out + done, in + done, unit_size);
}

enum lea_status lea_xts_crypt_units(const struct lea_xts *xts, bool encrypting,
                                    const uint8_t iv[LEA_BLOCK_SIZE], size_t unit_size,
                                    uint8_t *out, const uint8_t *in, size_t size)
{
    uint8_t tweaks[BATCH_UNITS * LEA_BLOCK_SIZE];
    const size_t units = size / unit_size;

    if (units == 0 || size % unit_size != 0)
        return LEA_XTS_PARTIAL_UNIT;
    if (units == 1)
        return lea_xts_crypt_unit(xts, encrypting, iv, out, in, size);
    in = lea_resolve_overlap(out, in, size);
    for (size_t first = 0; first < units; first += BATCH_UNITS) {
        const size_t count = lea_min(units - first, BATCH_UNITS);
        const size_t offset = first * unit_size;

        for (size_t i = 0; i < count; i++)
            lea_xts_add_to_iv(tweaks + i * LEA_BLOCK_SIZE, iv, first + i);
        xts->backend->ecb_encrypt(&xts->tweak_key, tweaks, tweaks, count);
        crypt_batch(xts, encrypting, tweaks, unit_size, out + offset, in + offset,
                    count * unit_size);
    }
    lea_wipe(tweaks, lea_min(units, BATCH_UNITS) * LEA_BLOCK_SIZE);
    return LEA_OK;
}
