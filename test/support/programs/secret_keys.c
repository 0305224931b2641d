/*
 * secret_keys FIRST SECOND TYPE QUERY CIPHER...: loads two providers in that order, and checks that
 * each cipher gives the same output under an EVP_SKEY as under the bytes. An empty QUERY is none,
 * and "moved" moves the key to the cipher's provider. A key of our type must be wiped.
 * It needs OpenSSL 3.5.
 */
#define _GNU_SOURCE /* memmem */
#include <malloc.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <string.h>

#include "expect.h"

static unsigned char key[EVP_MAX_KEY_LENGTH];
static int copies_left;

static void *allocate(size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return calloc(1, size);
}

static void *reallocate(void *memory, size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return realloc(memory, size);
}

static void release(void *memory, const char *file, int line)
{
    (void)file, (void)line;
    copies_left += memory != NULL && memmem(memory, malloc_usable_size(memory), key, 16) != NULL;
    free(memory);
}

/* Returns how many bytes an update of 64 zeros gave. */
static int update(EVP_CIPHER_CTX *context, unsigned char *out)
{
    static const unsigned char text[64];
    int size = 0;

    EXPECT(EVP_CipherUpdate(context, out, &size, text, sizeof text) && size >= 32);
    EVP_CIPHER_CTX_free(context);
    return size;
}

/* CCM needs its IV's length set, and every other cipher accepts its own. */
static void start(EVP_CIPHER_CTX *context, const EVP_CIPHER *cipher)
{
    const int iv_size = EVP_CIPHER_get_iv_length(cipher);

    EXPECT(EVP_CipherInit_ex2(context, cipher, NULL, NULL, 1, NULL));
    EXPECT(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, iv_size, NULL) > 0);
}

static void check(const char *name, const char *type, const char *query)
{
    static const unsigned char iv[16] = {1};
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, name, NULL);
    EVP_CIPHER_CTX *plain = EVP_CIPHER_CTX_new(), *managed = EVP_CIPHER_CTX_new();
    const int is_moved = strcmp(query, "moved") == 0;
    unsigned char expected[128], got[128];

    start(plain, cipher);
    start(managed, cipher);
    EXPECT(EVP_CipherInit_ex2(plain, NULL, key, iv, 1, NULL));

    const size_t size = (size_t)EVP_CIPHER_get_key_length(cipher);
    const size_t iv_size = (size_t)EVP_CIPHER_CTX_get_iv_length(plain);
    EVP_SKEY *skey = EVP_SKEY_import_raw_key(NULL, type, key, size, is_moved ? "" : query);

    EXPECT(skey != NULL);
    if (is_moved) {
        EVP_SKEY *original = skey;

        skey = EVP_SKEY_to_provider(original, NULL,
                                    (OSSL_PROVIDER *)EVP_CIPHER_get0_provider(cipher), NULL);
        EVP_SKEY_free(original);
    }
    EXPECT(skey != NULL && EVP_CipherInit_SKEY(managed, NULL, skey, iv, iv_size, 1, NULL));
    EVP_SKEY_free(skey);

    const int written = update(plain, expected);

    EXPECT(update(managed, got) == written && memcmp(got, expected, (size_t)written) == 0);
    EVP_CIPHER_free(cipher);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < sizeof key; i++)
        key[i] = (unsigned char)(i * i * 37 + i + 11);
    EXPECT(argc > 5 && CRYPTO_set_mem_functions(allocate, reallocate, release));
    EXPECT(OSSL_PROVIDER_load(NULL, argv[1]) != NULL && OSSL_PROVIDER_load(NULL, argv[2]) != NULL);
    for (int i = 5; i < argc; i++)
        check(argv[i], argv[3], argv[4]);
    EXPECT(copies_left == 0 || strcmp(argv[3], "LEA") != 0);
    EXPECT(EVP_SKEY_import_raw_key(NULL, "LEA", key, sizeof key + 1, NULL) == NULL);
    return 0;
}
