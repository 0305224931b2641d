/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/*
 * The interface between the modes and the kernels. A kernel is a routine that does the cipher's
 * arithmetic.
 *
 * A kernel takes any number of whole blocks, including zero, at any alignment. `out` either equals
 * `in` or doesn't overlap it. A kernel touches nothing outside its buffers. Its branches, and the
 * memory addresses that it accesses, never depend on a key, plaintext or ciphertext.
 */
#ifndef LEA_KERNELS_H
#define LEA_KERNELS_H

#include "cipher/key.h"
#include "cpu/cpu.h"

/*
 * Each kernel processes a fixed number of blocks in one pass of its loop. This value is a multiple
 * of that number for every kernel. If work is split at multiples of this, only the last piece ends
 * in a partial pass.
 */
#define LEA_WHOLE_PASSES_BLOCKS ((size_t)192)

/* The byte offset, in a counter block, of the 32 bits that `ctr32` increments. */
#define LEA_COUNT_OFFSET (LEA_BLOCK_SIZE - sizeof(uint32_t))

/* Encrypts or decrypts exactly one block, with the lowest latency. */
typedef void lea_block_kernel(const struct lea_key *key, uint8_t *out, const uint8_t *in);

/* Encrypts or decrypts `blocks` blocks in ECB mode. */
typedef void lea_ecb_kernel(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                            size_t blocks);

/*
 * Encrypts or decrypts `blocks` blocks in CTR, CBC or XTS mode. `state` is the counter, IV or
 * tweak, and is updated for the next block.
 */
typedef void lea_mode_kernel(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                             size_t blocks, uint8_t state[LEA_BLOCK_SIZE]);

/* Updates the CBC-MAC `mac`: encrypts in CBC mode, and keeps only the last block. */
typedef void lea_mac_kernel(const struct lea_key *key, uint8_t mac[LEA_BLOCK_SIZE],
                            const uint8_t *in, size_t blocks);

/* A sector's length in blocks must be a multiple of this, so that no vector spans two sectors. */
#define LEA_SECTOR_GRAIN_BLOCKS ((size_t)16)

/*
 * Encrypts or decrypts whole sectors in XTS mode. `blocks` is the total, a multiple of
 * `sector_blocks`. `tweaks` holds one encrypted tweak for each sector.
 */
typedef void lea_sectors_kernel(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                                size_t blocks, const uint8_t *tweaks, size_t sector_blocks);

/* One of many CBC messages. The assembly reads this structure. */
struct lea_lane {
    const uint8_t *in;
    uint8_t *out;
    uint8_t *chain; /* the IV, which the kernel updates for the next block */
    size_t size;    /* in bytes; only the modes read it, not the kernels */
};

/*
 * Encrypts `count` messages in CBC mode, each from byte offset `from` up to `to`. Both offsets are
 * multiples of 16. A message's `out` and `chain` must not overlap any buffer of another message.
 */
typedef void lea_lanes_kernel(const struct lea_key *key, const struct lea_lane *lanes, size_t from,
                              size_t count, size_t to);

struct lea_backend {
    const char *name; /* shown to users; two vector widths may share a name */
    lea_features needs;
    /* Kernels that process one block at a time. An architecture's back ends share them. */
    lea_block_kernel *encrypt_block;
    lea_block_kernel *decrypt_block;
    lea_mode_kernel *cbc_encrypt;
    lea_mac_kernel *cbc_mac;
    /* Kernels that process many blocks at once. */
    lea_ecb_kernel *ecb_encrypt;
    lea_ecb_kernel *ecb_decrypt;
    /* Increments the counter's last four bytes, big-endian. They wrap without a carry. */
    lea_mode_kernel *ctr32;
    lea_mode_kernel *cbc_decrypt;
    lea_mode_kernel *xts_encrypt; /* takes a tweak that is already encrypted */
    lea_mode_kernel *xts_decrypt;
    lea_sectors_kernel *xts_encrypt_sectors;
    lea_sectors_kernel *xts_decrypt_sectors;
    lea_lanes_kernel *cbc_encrypt_lanes;
};

/* Powers of the hash key. Each GHASH implementation has its own layout. */
struct lea_ghash_key {
    _Alignas(16) uint64_t words[128];
};

/* Computes `key` from the hash key `h`. */
typedef void lea_ghash_init_kernel(struct lea_ghash_key *key, const uint8_t h[LEA_BLOCK_SIZE]);

/*
 * Hashes `blocks` blocks into `digest`, the running value in SP 800-38D's byte order. `digest`
 * starts as zeros.
 */
typedef void lea_ghash_kernel(const struct lea_ghash_key *key, uint8_t digest[LEA_BLOCK_SIZE],
                              const uint8_t *in, size_t blocks);

/* GHASH has its own table because carry-less multiplication is a separate CPU feature. */
struct lea_ghash {
    const char *name;    /* shown to users; two vector widths may share a name */
    const char *kernels; /* NAME in the function names lea_NAME_ghash_... */
    lea_features needs;
    lea_ghash_init_kernel *init;
    lea_ghash_kernel *update;
};

/*
 * The back ends and GHASH implementations in this build, fastest first. The last row of each table
 * is portable C, and needs no CPU feature.
 */
extern const struct lea_backend lea_backends[];
extern const size_t lea_backend_count;
extern const struct lea_ghash lea_ghashes[];
extern const size_t lea_ghash_count;

/*
 * Each function returns the fastest entry whose required CPU features are all in `features`. It
 * never returns NULL. No side effects.
 */
const struct lea_backend *lea_select_backend(lea_features features);
const struct lea_ghash *lea_select_ghash(lea_features features);

#endif
