/*
 * Seals or opens a message of up to 1 MiB, which it holds in memory, with LEA-256-GCM, from
 * standard input to standard output:
 *
 *     gcm seal|open KEY_FILE ASSOCIATED_TEXT
 *
 * A sealed message is a random IV, the ciphertext and the tag. With random IVs, one key may seal
 * 2^32 messages.
 */
#include <stdlib.h>
#include <string.h>

#include <openssl/evp.h>
#include <openssl/provider.h>
#include <openssl/rand.h>

#include "example.h"

enum {
    KEY_SIZE = 32,
    IV_SIZE = 12,
    TAG_SIZE = 16, /* fixed here: a sender who could choose it could choose one byte */
    OVERHEAD = IV_SIZE + TAG_SIZE,
    LONGEST = 1 << 20
};

static uint8_t key[KEY_SIZE], plain[LONGEST], sealed[LONGEST + OVERHEAD];

/* Reads the whole input, and returns its size or -1. */
static int read_input(uint8_t *data, size_t room)
{
    const size_t size = fread(data, 1, room, stdin);

    return ferror(stdin) || (size == room && getchar() != EOF) ? -1 : (int)size;
}

/* Sets the key and the IV, and gives the associated data, which is an update with no output. */
static bool start(EVP_CIPHER_CTX *ctx, int encrypt, const char *associated)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, "LEA-256-GCM", NULL);
    int length;
    const bool ok =
        cipher != NULL && EVP_CipherInit_ex2(ctx, cipher, key, sealed, encrypt, NULL) &&
        EVP_CipherUpdate(ctx, NULL, &length, (const uint8_t *)associated, (int)strlen(associated));

    EVP_CIPHER_free(cipher);
    return ok;
}

static bool seal_message(EVP_CIPHER_CTX *ctx, const char *associated)
{
    const int size = read_input(plain, sizeof plain);
    uint8_t *text = sealed + IV_SIZE;
    int length;

    if (size < 0)
        return fail("the input is unreadable, or over 1 MiB");
    if (RAND_bytes(sealed, IV_SIZE) != 1 || !start(ctx, 1, associated) ||
        !EVP_EncryptUpdate(ctx, text, &length, plain, size) ||
        !EVP_EncryptFinal_ex(ctx, text + size, &length) ||
        EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, text + size) != 1)
        return fail("can't encrypt");
    return write_output(sealed, (size_t)size + OVERHEAD);
}

static bool open_message(EVP_CIPHER_CTX *ctx, const char *associated)
{
    const int size = read_input(sealed, sizeof sealed) - OVERHEAD;
    uint8_t *text = sealed + IV_SIZE;
    int length;

    if (size < 0)
        return fail("the input is unreadable, or too short or too long for a sealed message");
    if (!start(ctx, 0, associated) || !EVP_DecryptUpdate(ctx, plain, &length, text, size) ||
        EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_SET_TAG, TAG_SIZE, text + size) != 1)
        return fail("can't decrypt");
    /* Only final checks the tag. Until it succeeds, `plain` may be a forgery. */
    if (!EVP_DecryptFinal_ex(ctx, plain + size, &length))
        return fail("not authentic: the message, the key or the associated text is wrong");
    return write_output(plain, (size_t)size);
}

int main(int argc, char **argv)
{
    const bool seals = argc == 4 && strcmp(argv[1], "seal") == 0;

    if (!seals && (argc != 4 || strcmp(argv[1], "open") != 0)) {
        fail("usage: gcm seal|open KEY_FILE ASSOCIATED_TEXT");
        return EXIT_FAILURE;
    }

    OSSL_PROVIDER *standard = OSSL_PROVIDER_load(NULL, "default");
    OSSL_PROVIDER *lea = OSSL_PROVIDER_load(NULL, "lea");
    EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();
    const bool ok = ((lea != NULL && ctx != NULL) || fail("can't load the LEA provider")) &&
                    read_key(key, sizeof key, argv[2]) &&
                    (seals ? seal_message : open_message)(ctx, argv[3]);

    OPENSSL_cleanse(key, sizeof key);
    OPENSSL_cleanse(plain, sizeof plain);
    EVP_CIPHER_CTX_free(ctx);
    OSSL_PROVIDER_unload(lea);
    OSSL_PROVIDER_unload(standard);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
