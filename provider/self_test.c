/*
 * Each mode encrypts a long text, whose ciphertext must have a known checksum, and must decrypt it
 * again. The key, the IV and the text are all the start of one pattern, and none is secret.
 * test/evp/test_self_test.py derives the checksums from another implementation of LEA.
 */
#include "self_test.h"

#include "cipher/bytes.h"
#include "modes/gcm.h"

#define BLOCKS ((size_t)256)
#define TEXT_SIZE (BLOCKS * LEA_BLOCK_SIZE)
#define SECTOR_BLOCKS ((size_t)32)
#define SERIAL_SIZE (2 * LEA_BLOCK_SIZE)
#define GCM_AAD_SIZE ((size_t)20)
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The text is cut so that every back end runs each width of pass, and repeats its widest. */
static const size_t piece_blocks[] = {3, 7, 11, 15, 19, 39, 162};

struct trial {
    const struct lea_backend *backend;
    const struct lea_ghash *ghash;
    size_t key_size;
    uint8_t pattern[TEXT_SIZE / SECTOR_BLOCKS]; /* its start, for keys, IVs and AAD */
    uint8_t text[TEXT_SIZE];
    uint8_t tag[LEA_GCM_TAG_SIZE]; /* zeros, but for an AEAD */
    struct lea_key key;
};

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

static void run_in_pieces(struct trial *trial, lea_mode_kernel *kernel, uint8_t *state)
{
    uint8_t *text = trial->text;

    for (size_t i = 0; i < COUNT(piece_blocks); text += piece_blocks[i++] * LEA_BLOCK_SIZE)
        kernel(&trial->key, text, text, piece_blocks[i], state);
}

static void run_from_iv(struct trial *trial, lea_mode_kernel *kernel)
{
    uint8_t iv[LEA_BLOCK_SIZE];

    memcpy(iv, trial->pattern, sizeof iv);
    run_in_pieces(trial, kernel, iv);
}

static void ecb(struct trial *trial, bool encrypting)
{
    lea_ecb_kernel *kernel = encrypting ? trial->backend->ecb_encrypt : trial->backend->ecb_decrypt;
    uint8_t *text = trial->text;

    for (size_t i = 0; i < COUNT(piece_blocks); text += piece_blocks[i++] * LEA_BLOCK_SIZE)
        kernel(&trial->key, text, text, piece_blocks[i]);
}

/* Through the one-block kernels, and the MAC of the ciphertext as its tag. */
static void serial(struct trial *trial, bool encrypting)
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

static void cbc(struct trial *trial, bool encrypting)
{
    run_from_iv(trial, encrypting ? trial->backend->cbc_encrypt : trial->backend->cbc_decrypt);
}

static void ctr(struct trial *trial, bool encrypting)
{
    (void)encrypting;
    run_from_iv(trial, trial->backend->ctr32);
}

/* The one key serves for the tweak too. */
static void xts(struct trial *trial, bool encrypting)
{
    const struct lea_backend *backend = trial->backend;
    uint8_t tweak[LEA_BLOCK_SIZE];

    backend->encrypt_block(&trial->key, tweak, trial->pattern);
    run_in_pieces(trial, encrypting ? backend->xts_encrypt : backend->xts_decrypt, tweak);
}

/* Each sector's IV is the next block of the pattern. */
static void xts_sectors(struct trial *trial, bool encrypting)
{
    const struct lea_backend *backend = trial->backend;
    lea_sectors_kernel *kernel =
        encrypting ? backend->xts_encrypt_sectors : backend->xts_decrypt_sectors;
    uint8_t tweaks[TEXT_SIZE / SECTOR_BLOCKS];

    backend->ecb_encrypt(&trial->key, tweaks, trial->pattern, BLOCKS / SECTOR_BLOCKS);
    kernel(&trial->key, trial->text, trial->text, BLOCKS, tweaks, SECTOR_BLOCKS);
}

static void gcm(struct trial *trial, bool encrypting)
{
    struct lea_gcm mode;

    lea_gcm_set_key(&mode, trial->backend, trial->ghash, trial->pattern, trial->key_size);
    lea_gcm_start(&mode, trial->pattern, LEA_GCM_USUAL_IV_SIZE);
    lea_gcm_add_aad(&mode, trial->pattern, GCM_AAD_SIZE);
    lea_gcm_crypt(&mode, encrypting, trial->text, trial->text, TEXT_SIZE);
    lea_gcm_make_tag(&mode, trial->tag);
}

static const struct known_answer {
    const char *name;
    void (*run)(struct trial *trial, bool encrypting);
    size_t key_size;
    uint64_t checksum; /* of the ciphertext and the tag */
} known_answers[] = {
    {"LEA-128-ECB", ecb, 16, 0xee8ac8a514336a96},
    {"LEA-192-ECB", ecb, 24, 0x92abe5ac2eccdd9e},
    {"LEA-256-ECB", ecb, 32, 0x3449f2909d62c195},
    {"LEA-256-ECB block by block", serial, 32, 0x297ab1978e3765c0},
    {"LEA-192-CBC", cbc, 24, 0xd3fcdd564775ed21},
    {"LEA-128-CTR", ctr, 16, 0xccb11249233f2989},
    {"LEA-256-XTS", xts, 32, 0xb685af49db362361},
    {"LEA-128-XTS on sectors", xts_sectors, 16, 0x55cde6adc1df012d},
    {"LEA-128-GCM", gcm, 16, 0x7ac3f24a823aa34c},
};

static uint64_t checksum_of_text(const struct trial *trial)
{
    return add_to_checksum(0, trial->text, sizeof trial->text);
}

/* The text is as it was if this passes. */
static bool passes(struct trial *trial, const struct known_answer *answer)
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

const char *lea_find_wrong_answer(const struct lea_backend *backend, const struct lea_ghash *ghash)
{
    struct trial trial = {.backend = backend, .ghash = ghash};

    for (size_t i = 0; i < sizeof trial.text; i++)
        trial.text[i] = pattern_at(i);
    memcpy(trial.pattern, trial.text, sizeof trial.pattern);
    for (size_t i = 0; i < COUNT(known_answers); i++)
        if (!passes(&trial, &known_answers[i]))
            return known_answers[i].name;
    return NULL;
}
