/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/*
 * The contract between the modes and the code that does the arithmetic.
 *
 * A kernel takes whole blocks: any count (zero too) at any alignment. `out` either equals `in` or
 * doesn't overlap it. A kernel touches nothing outside its buffers, and no branch or address in it
 * depends on a key or on text.
 */
#ifndef LEA_KERNELS_H
#define LEA_KERNELS_H

#include "cipher/key.h"
#include "cpu/cpu.h"

/* Every kernel's widest pass divides this, so work cut at its multiples has no tail but the last.
 */
#define LEA_WHOLE_PASSES_BLOCKS ((size_t)192)

/* Where the 32 bits that `ctr32` counts in lie, in a counter block. */
#define LEA_COUNT_OFFSET (LEA_BLOCK_SIZE - sizeof(uint32_t))

/* Exactly one block, at the lowest latency. */
typedef void lea_block_kernel(const struct lea_key *key, uint8_t *out, const uint8_t *in);

typedef void lea_ecb_kernel(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                            size_t blocks);

/* `state` is the mode's counter, IV or tweak. It is left ready for the block after the last. */
typedef void lea_mode_kernel(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                             size_t blocks, uint8_t state[LEA_BLOCK_SIZE]);

/* CBC encryption that keeps only its last block, in `mac`. */
typedef void lea_mac_kernel(const struct lea_key *key, uint8_t mac[LEA_BLOCK_SIZE],
                            const uint8_t *in, size_t blocks);

/* A sector's length is a multiple of this, so that it ends between any back end's vectors. */
#define LEA_SECTOR_GRAIN_BLOCKS ((size_t)16)

/* XTS on `blocks` that make up whole sectors. `tweaks` holds an encrypted tweak for each. */
typedef void lea_sectors_kernel(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                                size_t blocks, const uint8_t *tweaks, size_t sector_blocks);

/* One of many CBC messages. The assembly reads this structure. */
struct lea_lane {
    const uint8_t *in;
    uint8_t *out;
    uint8_t *chain; /* the IV, which is left ready for the block after the last */
    size_t size;    /* for the modes: kernels don't read it */
};

/*
 * CBC encryption of the bytes from offset `from` up to `to` in each of `count` messages. Both are
 * multiples of 16. No message's output or chain overlaps anything of another's.
 */
typedef void lea_lanes_kernel(const struct lea_key *key, const struct lea_lane *lanes, size_t from,
                              size_t count, size_t to);

struct lea_backend {
    const char *name;
    lea_features needs;
    /* Serial work, which an architecture's back ends share. */
    lea_block_kernel *encrypt_block;
    lea_block_kernel *decrypt_block;
    lea_mode_kernel *cbc_encrypt;
    lea_mac_kernel *cbc_mac;
    /* Parallel work. */
    lea_ecb_kernel *ecb_encrypt;
    lea_ecb_kernel *ecb_decrypt;
    lea_mode_kernel *ctr32; /* the last four bytes count, big-endian, and wrap without a carry */
    lea_mode_kernel *cbc_decrypt;
    lea_mode_kernel *xts_encrypt; /* the tweak is the one that has already been encrypted */
    lea_mode_kernel *xts_decrypt;
    lea_sectors_kernel *xts_encrypt_sectors;
    lea_sectors_kernel *xts_decrypt_sectors;
    lea_lanes_kernel *cbc_encrypt_lanes;
};

/* Powers of the hash key, in a layout private to the GHASH that made them. */
struct lea_ghash_key {
    _Alignas(16) uint64_t words[128];
};

typedef void lea_ghash_init_kernel(struct lea_ghash_key *key, const uint8_t h[LEA_BLOCK_SIZE]);

/* `digest` is the running value, in the byte order of SP 800-38D. It starts as zeros. */
typedef void lea_ghash_kernel(const struct lea_ghash_key *key, uint8_t digest[LEA_BLOCK_SIZE],
                              const uint8_t *in, size_t blocks);

/* GHASH has its own table because carry-less multiplication is a separate CPU feature. */
struct lea_ghash {
    const char *name;    /* as users see it, which two widths may share */
    const char *kernels; /* as in the kernels' own names */
    lea_features needs;
    lea_ghash_init_kernel *init;
    lea_ghash_kernel *update;
};

/* All that this build holds, fastest first. The last row of each is portable and needs nothing. */
extern const struct lea_backend lea_backends[];
extern const size_t lea_backend_count;
extern const struct lea_ghash lea_ghashes[];
extern const size_t lea_ghash_count;

/* The fastest row that `features` can run. Both are pure, and never return NULL. */
const struct lea_backend *lea_select_backend(lea_features features);
const struct lea_ghash *lea_select_ghash(lea_features features);

#endif
