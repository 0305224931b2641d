/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/*
 * Each mode encrypts a long text, whose ciphertext must have a known checksum, and must decrypt it
 * again. The key, the IV and the text are all the start of one pattern, and none is secret.
 * test/evp/test_self_test.py derives the checksums from another implementation of LEA.
 */
#include "cipher/known_answers.h"

#include "cipher/bytes.h"

#define BLOCKS (LEA_TRIAL_SIZE / LEA_BLOCK_SIZE)
#define SECTOR_BLOCKS ((size_t)32)
#define SERIAL_SIZE (2 * LEA_BLOCK_SIZE)
#define LANE_SIZE (2 * LEA_BLOCK_SIZE)
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The text is cut so that every back end runs each width of pass, and repeats its widest. */
static const size_t piece_blocks[] = {3, 7, 11, 15, 19, 39, 162};

/* These messages fill the text, and run each width too. None is over LEA_TRIAL_LANES. */
static const size_t lane_counts[] = {3, 7, 11, 19, 39, 49};

/* Its period is prime, so that no two blocks that share a pass are equal. */
static uint8_t pattern_at(size_t offset)
{
    return (uint8_t)(offset % 251);
}

/* It has only to notice a fault, so it is no hash: each word is mixed into a running product. */
static uint64_t add_to_checksum(uint64_t sum, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i += sizeof sum) {
        sum = (sum ^ lea_load_le64(bytes + i)) * UINT64_C(0x9e3779b97f4a7c15);
        sum ^= sum >> 32;
    }
    return sum;
}

static void run_in_pieces(struct lea_trial *trial, lea_mode_kernel *kernel, uint8_t *state)
{
    uint8_t *text = trial->text;

    for (size_t i = 0; i < COUNT(piece_blocks); text += piece_blocks[i++] * LEA_BLOCK_SIZE)
        kernel(&trial->key, text, text, piece_blocks[i], state);
}

static void run_from_iv(struct lea_trial *trial, lea_mode_kernel *kernel)
{
    uint8_t iv[LEA_BLOCK_SIZE];

    memcpy(iv, trial->pattern, sizeof iv);
    run_in_pieces(trial, kernel, iv);
}

static void ecb(struct lea_trial *trial, bool encrypting)
{
    lea_ecb_kernel *kernel = encrypting ? trial->backend->ecb_encrypt : trial->backend->ecb_decrypt;
    uint8_t *text = trial->text;

    for (size_t i = 0; i < COUNT(piece_blocks); text += piece_blocks[i++] * LEA_BLOCK_SIZE)
        kernel(&trial->key, text, text, piece_blocks[i]);
}

/* Through the one-block kernels, and the MAC of the ciphertext as its tag. */
static void serial(struct lea_trial *trial, bool encrypting)
{
    const struct lea_backend *backend = trial->backend;

    for (uint8_t *block = trial->text; block < trial->text + SERIAL_SIZE; block += LEA_BLOCK_SIZE) {
        if (encrypting)
            backend->encrypt_block(&trial->key, block, block);
        backend->cbc_mac(&trial->key, trial->tag, block, 1);
        if (!encrypting)
            backend->decrypt_block(&trial->key, block, block);
    }
}

static void cbc(struct lea_trial *trial, bool encrypting)
{
    run_from_iv(trial, encrypting ? trial->backend->cbc_encrypt : trial->backend->cbc_decrypt);
}

/* AVX2 decrypts so long a text in passes of another kind. */
static void ecb_at_once(struct lea_trial *trial, bool encrypting)
{
    lea_ecb_kernel *kernel = encrypting ? trial->backend->ecb_encrypt : trial->backend->ecb_decrypt;

    kernel(&trial->key, trial->text, trial->text, BLOCKS);
}

static void cbc_at_once(struct lea_trial *trial, bool encrypting)
{
    lea_mode_kernel *kernel =
        encrypting ? trial->backend->cbc_encrypt : trial->backend->cbc_decrypt;
    uint8_t iv[LEA_BLOCK_SIZE];

    memcpy(iv, trial->pattern, sizeof iv);
    kernel(&trial->key, trial->text, trial->text, BLOCKS, iv);
}

static void ctr(struct lea_trial *trial, bool encrypting)
{
    (void)encrypting;
    run_from_iv(trial, trial->backend->ctr32);
}

/* The one key serves for the tweak too. */
static void xts(struct lea_trial *trial, bool encrypting)
{
    const struct lea_backend *backend = trial->backend;
    uint8_t tweak[LEA_BLOCK_SIZE];

    backend->encrypt_block(&trial->key, tweak, trial->pattern);
    run_in_pieces(trial, encrypting ? backend->xts_encrypt : backend->xts_decrypt, tweak);
}

/* Each sector's IV is the next block of the pattern. */
static void xts_sectors(struct lea_trial *trial, bool encrypting)
{
    const struct lea_backend *backend = trial->backend;
    lea_sectors_kernel *kernel =
        encrypting ? backend->xts_encrypt_sectors : backend->xts_decrypt_sectors;
    uint8_t tweaks[LEA_TRIAL_SIZE / SECTOR_BLOCKS];

    backend->ecb_encrypt(&trial->key, tweaks, trial->pattern, BLOCKS / SECTOR_BLOCKS);
    kernel(&trial->key, trial->text, trial->text, BLOCKS, tweaks, SECTOR_BLOCKS);
}

/* Every message has the same IV, and is decrypted alone. */
static void cbc_lanes(struct lea_trial *trial, bool encrypting)
{
    uint8_t *text = trial->text;

    for (size_t call = 0; call < COUNT(lane_counts); call++) {
        for (size_t i = 0; i < lane_counts[call]; i++, text += LANE_SIZE) {
            trial->lanes[i] = (struct lea_lane){.in = text, .out = text, .chain = trial->chains[i]};
            memcpy(trial->chains[i], trial->pattern, LEA_BLOCK_SIZE);
            if (!encrypting)
                trial->backend->cbc_decrypt(&trial->key, text, text, LANE_SIZE / LEA_BLOCK_SIZE,
                                            trial->chains[i]);
        }
        if (encrypting)
            trial->backend->cbc_encrypt_lanes(&trial->key, trial->lanes, 0, lane_counts[call],
                                              LANE_SIZE);
    }
}

static const struct lea_known_answer known_answers[] = {
    {"LEA-128-ECB", ecb, 16, 0xee8ac8a514336a96},
    {"LEA-192-ECB", ecb, 24, 0x92abe5ac2eccdd9e},
    {"LEA-256-ECB", ecb_at_once, 32, 0x3449f2909d62c195},
    {"LEA-256-ECB block by block", serial, 32, 0x297ab1978e3765c0},
    {"LEA-192-CBC", cbc, 24, 0xd3fcdd564775ed21},
    {"LEA-256-CBC", cbc_at_once, 32, 0x3700452863cb808d},
    {"LEA-128-CBC in lanes", cbc_lanes, 16, 0x0c063883b4934d54},
    {"LEA-128-CTR", ctr, 16, 0xccb11249233f2989},
    {"LEA-256-XTS", xts, 32, 0xb685af49db362361},
    {"LEA-128-XTS on sectors", xts_sectors, 16, 0x55cde6adc1df012d},
};

static uint64_t checksum_of_text(const struct lea_trial *trial)
{
    return add_to_checksum(0, trial->text, sizeof trial->text);
}

bool lea_trial_passes(struct lea_trial *trial, const struct lea_known_answer *answer)
{
    const uint64_t plaintext = checksum_of_text(trial);

    trial->key_size = answer->key_size;
    lea_set_key(&trial->key, trial->pattern, answer->key_size);
    memset(trial->tag, 0, sizeof trial->tag);
    answer->run(trial, true);

    const uint64_t ciphertext = checksum_of_text(trial);

    if (add_to_checksum(ciphertext, trial->tag, sizeof trial->tag) != answer->checksum)
        return false;
    memset(trial->tag, 0, sizeof trial->tag);
    answer->run(trial, false);
    return checksum_of_text(trial) == plaintext &&
           add_to_checksum(ciphertext, trial->tag, sizeof trial->tag) == answer->checksum;
}

const char *lea_find_wrong_kernel(struct lea_trial *trial, const struct lea_backend *backend)
{
    trial->backend = backend;
    for (size_t i = 0; i < sizeof trial->text; i++)
        trial->text[i] = pattern_at(i);
    memcpy(trial->pattern, trial->text, sizeof trial->pattern);
    for (size_t i = 0; i < COUNT(known_answers); i++)
        if (!lea_trial_passes(trial, &known_answers[i]))
            return known_answers[i].name;
    return NULL;
}
