/*
 * The parallel kernels of the `vector` back end. Each mode fills a pass with blocks, has the pass
 * encrypted or decrypted, and writes its output from the result.
 *
 * The including file defines VECTOR_BITS and KERNEL(name), and is compiled for the processor's
 * vector instructions. Nothing else is, so the rest of the provider runs on older processors.
 */
#ifndef LEA_VECTOR_KERNELS_H
#define LEA_VECTOR_KERNELS_H

#include "cipher/backends.h"
#include "cipher/registers.h"
#include "cipher/residue.h"
#include "cipher/vector_rounds.h"
#include "cpu/cpu_vector.h"

/* Returns the number of blocks in the pass that starts after `done` of them. */
static inline size_t pass_size(size_t blocks, size_t done)
{
    return blocks - done < PASS_BLOCKS ? blocks - done : PASS_BLOCKS;
}

/* The empty assembly stops the compiler from calling memcpy(), whose registers we can't clear. */
static inline void copy_blocks(block *to, const block *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i] = from[i];
        __asm__ volatile("" : : : "memory");
    }
}

/* Encrypts or decrypts the first `size` blocks of a pass. */
static inline void crypt_blocks(pass_cipher *cipher, const struct lea_key *key, union pass *pass,
                                size_t size)
{
    transpose(pass, size);
    cipher(key, pass, size);
    transpose(pass, size);
}

static LEA_SPILLS void ecb(pass_cipher *cipher, const struct lea_key *key, block *out,
                           const block *in, size_t blocks)
{
    union pass pass = {0};

    for (size_t done = 0; done < blocks; done += PASS_BLOCKS) {
        const size_t size = pass_size(blocks, done);

        copy_blocks(pass.blocks, in + done, size);
        crypt_blocks(cipher, key, &pass, size);
        copy_blocks(out + done, pass.blocks, size);
    }
}

static inline vector byte_swapped(vector words)
{
    return (rotated_left(words, 8) & 0x00ff00ff) | (rotated_left(words, 24) & 0xff00ff00);
}

/* The counter blocks differ only in their last word, so they are made already transposed. */
static LEA_SPILLS void ctr32(const struct lea_key *key, block *out, const block *in, size_t blocks,
                             uint8_t state[LEA_BLOCK_SIZE])
{
    const uint32_t first = lea_load_be32(state + LEA_COUNT_OFFSET);
    vector counts = BLOCK_IN_EACH_LANE + first;
    group counters;
    union pass pass;

    for (size_t word = 0; word < 3; word++)
        counters[word] = (vector){0} + lea_load_le32(state + 4 * word);
    lea_store_be32(state + LEA_COUNT_OFFSET, first + (uint32_t)blocks);
    for (size_t done = 0; done < blocks; done += PASS_BLOCKS) {
        const size_t size = pass_size(blocks, done);

        for (size_t g = 0; g < GROUPS; g++, counts += (uint32_t)GROUP_BLOCKS) {
            counters[3] = byte_swapped(counts);
            copy_groups(&pass.groups[g], &counters, 1);
        }
        encrypt(key, &pass, size);
        transpose(&pass, size);
        for (size_t i = 0; i < size; i++)
            out[done + i] = in[done + i] ^ pass.blocks[i];
    }
}

static LEA_SPILLS void cbc_decrypt(const struct lea_key *key, block *out, const block *in,
                                   size_t blocks, block *state)
{
    block previous = *state;
    union pass pass = {0};

    for (size_t done = 0; done < blocks; done += PASS_BLOCKS) {
        const size_t size = pass_size(blocks, done);

        copy_blocks(pass.blocks, in + done, size);
        crypt_blocks(decrypt, key, &pass, size);
        for (size_t i = 0; i < size; i++) {
            const block ciphertext = in[done + i];

            out[done + i] = pass.blocks[i] ^ previous;
            previous = ciphertext;
        }
    }
    *state = previous;
}

/* Writes `count` tweaks from `state` on. Each is the one before times x, in XTS's field. */
static inline void make_tweaks(block *tweaks, size_t count, uint8_t state[LEA_BLOCK_SIZE])
{
    uint64_t low = lea_load_le64(state);
    uint64_t high = lea_load_le64(state + 8);

    for (size_t i = 0; i < count; i++) {
        const uint64_t reduction = 0x87 & -(high >> 63);

        lea_store_le64((uint8_t *)&tweaks[i], low);
        lea_store_le64((uint8_t *)&tweaks[i] + 8, high);
        high = high << 1 | low >> 63;
        low = low << 1 ^ reduction;
    }
    lea_store_le64(state, low);
    lea_store_le64(state + 8, high);
}

static LEA_SPILLS void xts(pass_cipher *cipher, const struct lea_key *key, block *out,
                           const block *in, size_t blocks, uint8_t state[LEA_BLOCK_SIZE])
{
    union pass tweaks;
    union pass pass = {0};

    for (size_t done = 0; done < blocks; done += PASS_BLOCKS) {
        const size_t size = pass_size(blocks, done);

        make_tweaks(tweaks.blocks, size, state);
        for (size_t i = 0; i < size; i++)
            pass.blocks[i] = in[done + i] ^ tweaks.blocks[i];
        crypt_blocks(cipher, key, &pass, size);
        for (size_t i = 0; i < size; i++)
            out[done + i] = pass.blocks[i] ^ tweaks.blocks[i];
    }
}

static LEA_SPILLS void xts_sectors(pass_cipher *cipher, const struct lea_key *key, block *out,
                                   const block *in, size_t blocks, const block *tweaks,
                                   size_t sector_blocks)
{
    for (size_t done = 0; done < blocks; done += sector_blocks) {
        block tweak = *tweaks++;

        xts(cipher, key, out + done, in + done, sector_blocks, (uint8_t *)&tweak);
    }
}

/* A pass takes its messages from their first block to their last, and so holds their chains. */
static LEA_SPILLS void cbc_encrypt_lanes(const struct lea_key *key, const struct lea_lane *lanes,
                                         size_t from, size_t count, size_t to)
{
    union pass pass = {0};

    for (size_t done = 0; done < count; done += PASS_BLOCKS) {
        const struct lea_lane *lane = lanes + done;
        const size_t size = pass_size(count, done);

        for (size_t i = 0; i < size; i++)
            pass.blocks[i] = *(const block *)lane[i].chain;
        for (size_t at = from; at < to; at += LEA_BLOCK_SIZE) {
            for (size_t i = 0; i < size; i++)
                pass.blocks[i] ^= *(const block *)(lane[i].in + at);
            crypt_blocks(encrypt, key, &pass, size);
            for (size_t i = 0; i < size; i++)
                *(block *)(lane[i].out + at) = pass.blocks[i];
        }
        for (size_t i = 0; i < size; i++)
            *(block *)lane[i].chain = pass.blocks[i];
    }
}

static LEA_OPAQUE_CALL void clear_registers(void)
{
    lea_zero_registers();
}

/*
 * Like lea_clear_spills(), but for these kernels' larger frames and for the vector registers. The
 * kernel checker finds any secret that lies deeper.
 */
static __attribute__((noinline)) void clear_spills(void)
{
    size_t size = 2 * sizeof(union pass) + LEA_SPILL_SIZE;

#ifdef __riscv_vector /* A spill takes a whole register, however few of its lanes are in use. */
    size += 32 * lea_riscv_vector_bytes();
#endif
    lea_wipe(__builtin_alloca(size), size);
    clear_registers();
}

/* Fewer blocks than this are quicker in portable C. */
#define FEWEST_BLOCKS (LEA_32_BIT ? 8 : GROUP_BLOCKS)

/* The entry points: each does its work one frame down, and then clears that frame. */

void KERNEL(ecb_encrypt)(const struct lea_key *key, uint8_t *out, const uint8_t *in, size_t blocks)
{
    if (blocks < FEWEST_BLOCKS) {
        lea_portable_ecb_encrypt(key, out, in, blocks);
        return;
    }
    ecb(encrypt, key, (block *)out, (const block *)in, blocks);
    clear_spills();
}

void KERNEL(ecb_decrypt)(const struct lea_key *key, uint8_t *out, const uint8_t *in, size_t blocks)
{
    if (blocks < FEWEST_BLOCKS) {
        lea_portable_ecb_decrypt(key, out, in, blocks);
        return;
    }
    ecb(decrypt, key, (block *)out, (const block *)in, blocks);
    clear_spills();
}

void KERNEL(ctr32)(const struct lea_key *key, uint8_t *out, const uint8_t *in, size_t blocks,
                   uint8_t state[LEA_BLOCK_SIZE])
{
    if (blocks < FEWEST_BLOCKS) {
        lea_portable_ctr32(key, out, in, blocks, state);
        return;
    }
    ctr32(key, (block *)out, (const block *)in, blocks, state);
    clear_spills();
}

void KERNEL(cbc_decrypt)(const struct lea_key *key, uint8_t *out, const uint8_t *in, size_t blocks,
                         uint8_t state[LEA_BLOCK_SIZE])
{
    if (blocks < FEWEST_BLOCKS) {
        lea_portable_cbc_decrypt(key, out, in, blocks, state);
        return;
    }
    cbc_decrypt(key, (block *)out, (const block *)in, blocks, (block *)state);
    clear_spills();
}

void KERNEL(xts_encrypt)(const struct lea_key *key, uint8_t *out, const uint8_t *in, size_t blocks,
                         uint8_t state[LEA_BLOCK_SIZE])
{
    if (blocks < FEWEST_BLOCKS) {
        lea_portable_xts_encrypt(key, out, in, blocks, state);
        return;
    }
    xts(encrypt, key, (block *)out, (const block *)in, blocks, state);
    clear_spills();
}

void KERNEL(xts_decrypt)(const struct lea_key *key, uint8_t *out, const uint8_t *in, size_t blocks,
                         uint8_t state[LEA_BLOCK_SIZE])
{
    if (blocks < FEWEST_BLOCKS) {
        lea_portable_xts_decrypt(key, out, in, blocks, state);
        return;
    }
    xts(decrypt, key, (block *)out, (const block *)in, blocks, state);
    clear_spills();
}

void KERNEL(xts_encrypt_sectors)(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                                 size_t blocks, const uint8_t *tweaks, size_t sector_blocks)
{
    xts_sectors(encrypt, key, (block *)out, (const block *)in, blocks, (const block *)tweaks,
                sector_blocks);
    clear_spills();
}

void KERNEL(xts_decrypt_sectors)(const struct lea_key *key, uint8_t *out, const uint8_t *in,
                                 size_t blocks, const uint8_t *tweaks, size_t sector_blocks)
{
    xts_sectors(decrypt, key, (block *)out, (const block *)in, blocks, (const block *)tweaks,
                sector_blocks);
    clear_spills();
}

void KERNEL(cbc_encrypt_lanes)(const struct lea_key *key, const struct lea_lane *lanes, size_t from,
                               size_t count, size_t to)
{
    if (count < FEWEST_BLOCKS) {
        lea_portable_cbc_encrypt_lanes(key, lanes, from, count, to);
        return;
    }
    cbc_encrypt_lanes(key, lanes, from, count, to);
    clear_spills();
}

#endif
