/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* The kernels in plain C, a block at a time: the reference for the others, and the fallback. */
#include "cipher/backends.h"
#include "cipher/bytes.h"
#include "cipher/residue.h"
#include "cipher/rotate.h"

/* Four little-endian words. Passed by value, so that a block lives in registers. */
struct block {
    uint32_t x0, x1, x2, x3;
};

static inline struct block load(const uint8_t *bytes)
{
    return (struct block){lea_load_le32(bytes), lea_load_le32(bytes + 4), lea_load_le32(bytes + 8),
                          lea_load_le32(bytes + 12)};
}

static inline void store(uint8_t *bytes, struct block b)
{
    lea_store_le32(bytes, b.x0);
    lea_store_le32(bytes + 4, b.x1);
    lea_store_le32(bytes + 8, b.x2);
    lea_store_le32(bytes + 12, b.x3);
}

static inline struct block mix(struct block a, struct block b)
{
    return (struct block){a.x0 ^ b.x0, a.x1 ^ b.x1, a.x2 ^ b.x2, a.x3 ^ b.x3};
}

static inline struct block encrypt_round(const uint32_t k[6], struct block b)
{
    return (struct block){rotate_left((b.x0 ^ k[0]) + (b.x1 ^ k[1]), 9),
                          rotate_right((b.x1 ^ k[2]) + (b.x2 ^ k[3]), 5),
                          rotate_right((b.x2 ^ k[4]) + (b.x3 ^ k[5]), 3), b.x0};
}

static inline struct block decrypt_round(const uint32_t k[6], struct block b)
{
    const uint32_t x0 = b.x3;
    const uint32_t x1 = (rotate_right(b.x0, 9) - (x0 ^ k[0])) ^ k[1];
    const uint32_t x2 = (rotate_left(b.x1, 5) - (x1 ^ k[2])) ^ k[3];
    const uint32_t x3 = (rotate_left(b.x2, 3) - (x2 ^ k[4])) ^ k[5];

    return (struct block){x0, x1, x2, x3};
}

/* Four rounds a turn bring each word back to its own register, so that none is moved. */
static inline struct block encrypt(const struct lea_key *key, struct block b)
{
    for (size_t round = 0; round < key->rounds; round += 4) {
        b = encrypt_round(key->words[round], b);
        b = encrypt_round(key->words[round + 1], b);
        b = encrypt_round(key->words[round + 2], b);
        b = encrypt_round(key->words[round + 3], b);
    }
    return b;
}

static inline struct block decrypt(const struct lea_key *key, struct block b)
{
    for (size_t round = key->rounds; round > 0; round -= 4) {
        b = decrypt_round(key->words[round - 1], b);
        b = decrypt_round(key->words[round - 2], b);
        b = decrypt_round(key->words[round - 3], b);
        b = decrypt_round(key->words[round - 4], b);
    }
    return b;
}

/* Multiplies by x, modulo x^128 + x^7 + x^2 + x + 1. */
static inline struct block next_tweak(struct block t)
{
    return (struct block){t.x0 << 1 ^ (0x87 & -(t.x3 >> 31)), t.x1 << 1 | t.x0 >> 31,
                          t.x2 << 1 | t.x1 >> 31, t.x3 << 1 | t.x2 >> 31};
}

static LEA_SPILLS void encrypt_block(const struct lea_key *key, uint8_t *out, const uint8_t *in)
{
    store(out, encrypt(key, load(in)));
}

static LEA_SPILLS void cbc_mac(const struct lea_key *key, uint8_t mac[LEA_BLOCK_SIZE],
                               const uint8_t *in, size_t blocks)
{
    struct block chain = load(mac);

    for (size_t at = 0; at < blocks * LEA_BLOCK_SIZE; at += LEA_BLOCK_SIZE)
        chain = encrypt(key, mix(chain, load(in + at)));
    store(mac, chain);
}

static LEA_SPILLS void ecb_encrypt(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                                   size_t blocks)
{
    for (size_t at = 0; at < blocks * LEA_BLOCK_SIZE; at += LEA_BLOCK_SIZE)
        store(out + at, encrypt(key, load(in + at)));
}

static LEA_SPILLS void ecb_decrypt(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                                   size_t blocks)
{
    for (size_t at = 0; at < blocks * LEA_BLOCK_SIZE; at += LEA_BLOCK_SIZE)
        store(out + at, decrypt(key, load(in + at)));
}

static LEA_SPILLS void cbc_encrypt(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                                   size_t blocks, uint8_t state[LEA_BLOCK_SIZE])
{
    struct block chain = load(state);

    for (size_t at = 0; at < blocks * LEA_BLOCK_SIZE; at += LEA_BLOCK_SIZE) {
        chain = encrypt(key, mix(chain, load(in + at)));
        store(out + at, chain);
    }
    store(state, chain);
}

static LEA_SPILLS void cbc_decrypt(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                                   size_t blocks, uint8_t state[LEA_BLOCK_SIZE])
{
    for (size_t at = 0; at < blocks * LEA_BLOCK_SIZE; at += LEA_BLOCK_SIZE) {
        const struct block ciphertext = load(in + at);

        store(out + at, mix(decrypt(key, ciphertext), load(state)));
        store(state, ciphertext);
    }
}

static LEA_SPILLS void ctr32(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                             size_t blocks, uint8_t state[LEA_BLOCK_SIZE])
{
    for (size_t at = 0; at < blocks * LEA_BLOCK_SIZE; at += LEA_BLOCK_SIZE) {
        store(out + at, mix(encrypt(key, load(state)), load(in + at)));
        lea_store_be32(state + 12, lea_load_be32(state + 12) + 1);
    }
}

static LEA_SPILLS void xts_encrypt(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                                   size_t blocks, uint8_t state[LEA_BLOCK_SIZE])
{
    for (size_t at = 0; at < blocks * LEA_BLOCK_SIZE; at += LEA_BLOCK_SIZE) {
        const struct block tweak = load(state);

        store(out + at, mix(encrypt(key, mix(load(in + at), tweak)), tweak));
        store(state, next_tweak(tweak));
    }
}

static LEA_SPILLS void xts_decrypt(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                                   size_t blocks, uint8_t state[LEA_BLOCK_SIZE])
{
    for (size_t at = 0; at < blocks * LEA_BLOCK_SIZE; at += LEA_BLOCK_SIZE) {
        const struct block tweak = load(state);

        store(out + at, mix(decrypt(key, mix(load(in + at), tweak)), tweak));
        store(state, next_tweak(tweak));
    }
}

static LEA_SPILLS void each_sector(lea_mode_kernel *xts, const struct lea_key *key, uint8_t *out,
                                   const uint8_t *in, size_t blocks, const uint8_t *tweaks,
                                   size_t sector_blocks)
{
    uint8_t tweak[LEA_BLOCK_SIZE];

    for (size_t done = 0; done < blocks; done += sector_blocks, tweaks += sizeof tweak) {
        lea_copy_block(tweak, tweaks);
        xts(key, out + done * LEA_BLOCK_SIZE, in + done * LEA_BLOCK_SIZE, sector_blocks, tweak);
    }
    lea_wipe(tweak, sizeof tweak);
}

/* The entry points: each does its work one frame down, and then clears that frame. */

void lea_portable_encrypt_block(const struct lea_key *key, uint8_t *out, const uint8_t *in)
{
    encrypt_block(key, out, in);
    lea_clear_spills();
}

void lea_portable_decrypt_block(const struct lea_key *key, uint8_t *out, const uint8_t *in)
{
    ecb_decrypt(key, out, in, 1);
    lea_clear_spills();
}

void lea_portable_cbc_mac(const struct lea_key *key, uint8_t mac[LEA_BLOCK_SIZE], const uint8_t *in,
                          size_t blocks)
{
    cbc_mac(key, mac, in, blocks);
    lea_clear_spills();
}

void lea_portable_ecb_encrypt(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                              size_t blocks)
{
    ecb_encrypt(key, out, in, blocks);
    lea_clear_spills();
}

void lea_portable_ecb_decrypt(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                              size_t blocks)
{
    ecb_decrypt(key, out, in, blocks);
    lea_clear_spills();
}

void lea_portable_cbc_encrypt(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                              size_t blocks, uint8_t state[LEA_BLOCK_SIZE])
{
    cbc_encrypt(key, out, in, blocks, state);
    lea_clear_spills();
}

void lea_portable_cbc_decrypt(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                              size_t blocks, uint8_t state[LEA_BLOCK_SIZE])
{
    cbc_decrypt(key, out, in, blocks, state);
    lea_clear_spills();
}

void lea_portable_ctr32(const struct lea_key *key, uint8_t *out, const uint8_t *in, size_t blocks,
                        uint8_t state[LEA_BLOCK_SIZE])
{
    ctr32(key, out, in, blocks, state);
    lea_clear_spills();
}

void lea_portable_xts_encrypt(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                              size_t blocks, uint8_t state[LEA_BLOCK_SIZE])
{
    xts_encrypt(key, out, in, blocks, state);
    lea_clear_spills();
}

void lea_portable_xts_decrypt(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                              size_t blocks, uint8_t state[LEA_BLOCK_SIZE])
{
    xts_decrypt(key, out, in, blocks, state);
    lea_clear_spills();
}

void lea_portable_xts_encrypt_sectors(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                                      size_t blocks, const uint8_t *tweaks, size_t sector_blocks)
{
    each_sector(xts_encrypt, key, out, in, blocks, tweaks, sector_blocks);
    lea_clear_spills();
}

void lea_portable_xts_decrypt_sectors(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                                      size_t blocks, const uint8_t *tweaks, size_t sector_blocks)
{
    each_sector(xts_decrypt, key, out, in, blocks, tweaks, sector_blocks);
    lea_clear_spills();
}

void lea_portable_cbc_encrypt_lanes(const struct lea_key *key, const struct lea_lane *lanes,
                                    size_t from, size_t count, size_t to)
{
    for (size_t i = 0; i < count && from < to; i++) {
        cbc_encrypt(key, lanes[i].out + from, lanes[i].in + from, (to - from) / LEA_BLOCK_SIZE,
                    lanes[i].chain);
        lea_clear_spills();
    }
}
