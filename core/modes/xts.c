#include "modes/xts.h"

#include "cipher/constant_time.h"
#include "modes/buffers.h"

/* The units whose tweaks are encrypted together. */
#define BATCH_UNITS LEA_WHOLE_PASSES_BLOCKS

/* SP 800-38E forbids equal halves, which open a chosen-ciphertext attack (Rogaway, 2004). */
enum lea_status lea_xts_judge_key(const uint8_t *key, size_t size)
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

/* Multiplies by x^count, modulo x^128 + x^7 + x^2 + x + 1. `product` may be `tweak`. */
static void advance_tweak(uint8_t product[LEA_BLOCK_SIZE], const uint8_t tweak[LEA_BLOCK_SIZE],
                          size_t count)
{
    uint64_t low = lea_load_le64(tweak);
    uint64_t high = lea_load_le64(tweak + 8);

    while (count != 0) {
        const size_t shift = lea_min(count, 64 - 7); /* so that the reduction stays within `low` */
        const uint64_t overflow = high >> (64 - shift);

        high = (high << shift) | (low >> (64 - shift));
        low = (low << shift) ^ (overflow << 7) ^ (overflow << 2) ^ (overflow << 1) ^ overflow;
        count -= shift;
    }
    lea_store_le64(product, low);
    lea_store_le64(product + 8, high);
}

/*
 * Decrypts whole blocks, but the last under the tweak after its own, which is left in `tweak`.
 * Masking that block with the difference of the two lets it share a pass with those before it.
 */
static void decrypt_before_stealing(const struct lea_xts *xts, uint8_t tweak[LEA_BLOCK_SIZE],
                                    uint8_t *out, const uint8_t *in, size_t blocks)
{
    const size_t late = (blocks - 1) % LEA_WHOLE_PASSES_BLOCKS + 1;
    const size_t early_size = (blocks - late) * LEA_BLOCK_SIZE;
    uint8_t *last = out + (blocks - 1) * LEA_BLOCK_SIZE;
    struct {
        uint8_t own[LEA_BLOCK_SIZE];
        uint8_t difference[LEA_BLOCK_SIZE];
    } masks;

    if (early_size != 0)
        xts->backend->xts_decrypt(&xts->data_key, out, in, blocks - late, tweak);
    advance_tweak(masks.own, tweak, late - 1);
    advance_tweak(masks.difference, masks.own, 1);
    lea_xor_block(masks.difference, masks.difference, masks.own);

    if (out != in)
        memcpy(out + early_size, in + early_size, late * LEA_BLOCK_SIZE);
    lea_xor_block(last, last, masks.difference);
    xts->backend->xts_decrypt(&xts->data_key, out + early_size, out + early_size, late, tweak);
    lea_xor_block(last, last, masks.difference);

    memcpy(tweak, masks.own, LEA_BLOCK_SIZE);
    lea_wipe(&masks, sizeof masks);
}

/* The input's tail trades places with the start of the `last` whole block, which goes again. */
static void steal(const struct lea_xts *xts, bool encrypting, const uint8_t tweak[LEA_BLOCK_SIZE],
                  uint8_t *last, const uint8_t *tail, size_t tail_size)
{
    for (size_t i = 0; i < tail_size; i++) {
        const uint8_t byte = tail[i];

        last[LEA_BLOCK_SIZE + i] = last[i];
        last[i] = byte;
    }
    lea_xor_block(last, last, tweak);
    if (encrypting)
        xts->backend->encrypt_block(&xts->data_key, last, last);
    else
        xts->backend->decrypt_block(&xts->data_key, last, last);
    lea_xor_block(last, last, tweak);
}

/* Out of line, so that sectors, which never steal, don't pay for its stack frame. */
static __attribute__((noinline)) void crypt_and_steal(const struct lea_xts *xts, bool encrypting,
                                                      uint8_t tweak[LEA_BLOCK_SIZE], uint8_t *out,
                                                      const uint8_t *in, size_t size)
{
    const size_t whole = lea_round_down_to_blocks(size);

    if (encrypting)
        xts->backend->xts_encrypt(&xts->data_key, out, in, whole / LEA_BLOCK_SIZE, tweak);
    else
        decrypt_before_stealing(xts, tweak, out, in, whole / LEA_BLOCK_SIZE);
    steal(xts, encrypting, tweak, out + whole - LEA_BLOCK_SIZE, in + whole, size - whole);
}

void lea_xts_crypt_part(const struct lea_xts *xts, bool encrypting, uint8_t tweak[LEA_BLOCK_SIZE],
                        uint8_t *out, const uint8_t *in, size_t size)
{
    lea_mode_kernel *kernel = encrypting ? xts->backend->xts_encrypt : xts->backend->xts_decrypt;

    if (size % LEA_BLOCK_SIZE == 0)
        kernel(&xts->data_key, out, in, size / LEA_BLOCK_SIZE, tweak);
    else
        crypt_and_steal(xts, encrypting, tweak, out, in, size);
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
    lea_xts_crypt_part(xts, encrypting, tweak, out, lea_untangle(out, in, size), size);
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
    in = lea_untangle(out, in, size);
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
