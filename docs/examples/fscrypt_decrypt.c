/*
 * Decrypts a file's contents or its name, as fscrypt stores them under a v2 policy with
 * LEA-256-XTS and LEA-256-CTS, from standard input to standard output:
 *
 *     fscrypt_decrypt contents MASTER_KEY_FILE FILE_NONCE SIZE
 *     fscrypt_decrypt name MASTER_KEY_FILE DIRECTORY_NONCE
 *
 * A nonce is 32 hex digits. The size is the file's, since its last block is stored whole.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/provider.h>

enum {
    BLOCK_SIZE = 4096,
    LONGEST_KEY = 64,
    LONGEST_NAME = 255,
    NONCE_SIZE = 16
};

static bool fail(const char *message)
{
    fprintf(stderr, "fscrypt_decrypt: %s\n", message);
    ERR_print_errors_fp(stderr);
    return false;
}

/* An inode's key is HKDF-SHA512 of the master key, with "fscrypt\0", 2 and its nonce as info. */
static bool derive_key(uint8_t *key, size_t size, const char *master_key_file, const char *nonce)
{
    uint8_t info[9 + NONCE_SIZE] = "fscrypt\0\2";
    uint8_t master[LONGEST_KEY + 1];
    size_t nonce_size = 0;

    if (!OPENSSL_hexstr2buf_ex(info + 9, NONCE_SIZE, &nonce_size, nonce, '\0') ||
        nonce_size != NONCE_SIZE)
        return fail("a nonce is 32 hex digits");

    FILE *file = fopen(master_key_file, "rb");

    if (file == NULL)
        return fail("can't open the master key's file");
    setvbuf(file, NULL, _IONBF, 0); /* so that no copy of the key stays in a buffer */

    const size_t master_size = fread(master, 1, sizeof master, file);
    const OSSL_PARAM params[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, "SHA512", 0),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_KEY, master, master_size),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_INFO, info, sizeof info),
        OSSL_PARAM_END,
    };
    EVP_KDF *hkdf = EVP_KDF_fetch(NULL, "HKDF", NULL);
    EVP_KDF_CTX *ctx = EVP_KDF_CTX_new(hkdf);
    const bool derived = master_size >= 32 && master_size <= LONGEST_KEY && ctx != NULL &&
                         EVP_KDF_derive(ctx, key, size, params) == 1;

    EVP_KDF_CTX_free(ctx);
    EVP_KDF_free(hkdf);
    OPENSSL_cleanse(master, sizeof master);
    fclose(file);
    return derived || fail("can't derive the key: a master key is 32 to 64 raw bytes");
}

static bool set_key(EVP_CIPHER_CTX *ctx, const char *cipher_name, const char *master_key_file,
                    const char *nonce)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, cipher_name, NULL);
    uint8_t key[LONGEST_KEY];

    if (cipher == NULL)
        return fail("can't fetch the cipher: is OPENSSL_MODULES set?");

    const size_t size = (size_t)EVP_CIPHER_get_key_length(cipher);
    const bool keyed = derive_key(key, size, master_key_file, nonce) &&
                       EVP_DecryptInit_ex2(ctx, cipher, key, NULL, NULL);

    OPENSSL_cleanse(key, sizeof key);
    EVP_CIPHER_free(cipher);
    return keyed;
}

/* Each block is one XTS data unit, with its index in the file as the little-endian IV. */
static bool decrypt_contents(EVP_CIPHER_CTX *ctx, const char *size)
{
    char *end = NULL;
    unsigned long long left = strtoull(size, &end, 10);

    if (end == size || *end != '\0')
        return fail("the size is a number of bytes");
    for (uint64_t index = 0; left != 0; index++) {
        const size_t used = left < BLOCK_SIZE ? (size_t)left : BLOCK_SIZE;
        uint8_t block[BLOCK_SIZE];
        uint8_t iv[16] = {0};
        int length = 0;

        for (size_t i = 0; i < sizeof index; i++)
            iv[i] = (uint8_t)(index >> (8 * i));
        if (fread(block, sizeof block, 1, stdin) != 1)
            return fail("the input must hold every 4096-byte block of the file, whole");
        if (!EVP_DecryptInit_ex2(ctx, NULL, NULL, iv, NULL) ||
            !EVP_DecryptUpdate(ctx, block, &length, block, sizeof block))
            return fail("can't decrypt the contents");
        fwrite(block, 1, used, stdout);
        left -= used;
    }
    return true;
}

/* A name is padded with NULs, and has a zero IV. The variant is CS3, where the default is CS1. */
static bool decrypt_name(EVP_CIPHER_CTX *ctx)
{
    const OSSL_PARAM params[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_CIPHER_PARAM_CTS_MODE, "CS3", 0),
        OSSL_PARAM_END,
    };
    const uint8_t iv[16] = {0};
    uint8_t name[LONGEST_NAME + 1];
    const size_t size = fread(name, 1, sizeof name, stdin);
    int length = 0;

    if (size > LONGEST_NAME || !EVP_DecryptInit_ex2(ctx, NULL, NULL, iv, params) ||
        !EVP_DecryptUpdate(ctx, name, &length, name, (int)size))
        return fail("an encrypted name is 16 to 255 bytes");
    printf("%.*s\n", length, (const char *)name);
    return true;
}

int main(int argc, char **argv)
{
    OSSL_PROVIDER *standard = OSSL_PROVIDER_load(NULL, "default");
    OSSL_PROVIDER *lea = OSSL_PROVIDER_load(NULL, "lea");
    EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();
    bool done = false;

    if (ctx == NULL)
        fail("out of memory");
    else if (argc == 5 && strcmp(argv[1], "contents") == 0)
        done = set_key(ctx, "LEA-256-XTS", argv[2], argv[3]) && decrypt_contents(ctx, argv[4]);
    else if (argc == 4 && strcmp(argv[1], "name") == 0)
        done = set_key(ctx, "LEA-256-CBC-CTS", argv[2], argv[3]) && decrypt_name(ctx);
    else
        fail("usage: contents KEY_FILE NONCE SIZE, or name KEY_FILE NONCE");
    if (fflush(stdout) != 0 || ferror(stdout))
        done = fail("can't write the output");

    EVP_CIPHER_CTX_free(ctx);
    OSSL_PROVIDER_unload(lea);
    OSSL_PROVIDER_unload(standard);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
