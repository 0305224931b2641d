/*
 * Encrypts a column of values with LEA-256-GCM, 32 to a call. It needs OpenSSL 3.5 or later. Each
 * line of standard input is a value, and becomes a line of hex: its IV, ciphertext and tag.
 *
 *     column KEY_FILE
 */
#include <stdlib.h>
#include <string.h>

#include <lea/names.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <openssl/rand.h>

#include "example.h"

enum {
    KEY_SIZE = 32,
    IV_SIZE = 12,
    TAG_SIZE = 16,
    LONGEST_VALUE = 1024,
    BATCH = EVP_MAX_PIPES
};

static uint8_t key[KEY_SIZE];
static uint8_t ivs[BATCH][IV_SIZE], values[BATCH][LONGEST_VALUE], tags[BATCH][TAG_SIZE];
static size_t sizes[BATCH];

/* Reads a batch, or what is left. */
static bool read_values(size_t *count)
{
    *count = 0;
    for (int c; *count < BATCH && (c = getchar()) != EOF; ++*count) {
        for (sizes[*count] = 0; c != '\n' && c != EOF; c = getchar()) {
            if (sizes[*count] == LONGEST_VALUE)
                return fail("a value is over 1024 bytes");
            values[*count][sizes[*count]++] = (uint8_t)c;
        }
    }
    return !ferror(stdin) || fail("can't read the input");
}

/* In place. The context keeps its cipher and its key from one batch to the next. */
static bool encrypt_values(EVP_CIPHER_CTX *ctx, size_t count)
{
    const uint8_t *iv_of[BATCH], *in[BATCH];
    uint8_t *out[BATCH], *tag_of[BATCH], **tag_array = tag_of;
    size_t written[BATCH];
    OSSL_PARAM params[] = {
        OSSL_PARAM_octet_ptr(LEA_CIPHER_PARAM_PIPELINE_TAG, &tag_array, TAG_SIZE),
        OSSL_PARAM_END,
    };

    for (size_t i = 0; i < count; i++) {
        iv_of[i] = ivs[i];
        in[i] = out[i] = values[i];
        tag_of[i] = tags[i];
    }
    /* Random IVs are safe for up to 2^32 values under one key. */
    return (RAND_bytes((uint8_t *)ivs, sizeof ivs) == 1 &&
            EVP_CipherPipelineEncryptInit(ctx, NULL, NULL, 0, count, iv_of, IV_SIZE) &&
            EVP_CipherPipelineUpdate(ctx, out, written, sizes, in, sizes) &&
            EVP_CipherPipelineFinal(ctx, NULL, written, NULL) &&
            EVP_CIPHER_CTX_get_params(ctx, params)) ||
           fail("the cipher failed");
}

static void print_hex(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
}

static bool convert(EVP_CIPHER_CTX *ctx)
{
    for (size_t count; !feof(stdin);) {
        if (!read_values(&count) || (count != 0 && !encrypt_values(ctx, count)))
            return false;
        for (size_t i = 0; i < count; i++) {
            print_hex(ivs[i], IV_SIZE);
            print_hex(values[i], sizes[i]);
            print_hex(tags[i], TAG_SIZE);
            putchar('\n');
        }
    }
    return (fflush(stdout) == 0 && !ferror(stdout)) || fail("can't write the output");
}

static bool start(EVP_CIPHER_CTX *ctx)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, "LEA-256-GCM", NULL);
    const bool ok = cipher != NULL && ctx != NULL && EVP_CIPHER_can_pipeline(cipher, 1) &&
                    EVP_EncryptInit_ex2(ctx, cipher, key, NULL, NULL);

    EVP_CIPHER_free(cipher);
    return ok || fail("can't set up LEA-256-GCM for batches");
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fail("usage: column KEY_FILE");
        return EXIT_FAILURE;
    }

    OSSL_PROVIDER *standard = OSSL_PROVIDER_load(NULL, "default"); /* for RAND_bytes */
    OSSL_PROVIDER *lea = OSSL_PROVIDER_load(NULL, LEA_PROVIDER_NAME);
    EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();
    const bool ok = read_key(key, sizeof key, argv[1]) && start(ctx) && convert(ctx);

    OPENSSL_cleanse(key, sizeof key);
    OPENSSL_cleanse(values, sizeof values);
    EVP_CIPHER_CTX_free(ctx);
    OSSL_PROVIDER_unload(lea);
    OSSL_PROVIDER_unload(standard);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
