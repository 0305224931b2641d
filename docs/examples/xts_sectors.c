/*
 * Encrypts or decrypts a disk image with LEA-256-XTS, 256 sectors to a call, from standard input to
 * standard output. Each sector's tweak is its number, as in dm-crypt's xts-plain64.
 *
 *     xts_sectors encrypt|decrypt KEY_FILE
 */
#include <stdlib.h>
#include <string.h>

#include <lea/names.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#include "example.h"

enum {
    KEY_SIZE = 64,
    SECTOR_SIZE = 512
};

static uint8_t key[KEY_SIZE], batch[256 * SECTOR_SIZE];

static bool start(EVP_CIPHER_CTX *ctx, int encrypt)
{
    /* Another provider would ignore the parameter, and take a whole batch for one sector. */
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, "LEA-256-XTS", LEA_PROVIDER_PROPERTY);
    size_t unit = SECTOR_SIZE;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_construct_size_t(LEA_CIPHER_PARAM_DATA_UNIT_SIZE, &unit),
        OSSL_PARAM_END,
    };
    const bool ok = cipher != NULL && ctx != NULL &&
                    EVP_CipherInit_ex2(ctx, cipher, key, NULL, encrypt, params);

    EVP_CIPHER_free(cipher);
    return ok || fail("can't set up LEA-256-XTS");
}

static bool convert(EVP_CIPHER_CTX *ctx)
{
    for (uint64_t sector = 0; !feof(stdin); sector += sizeof batch / SECTOR_SIZE) {
        const size_t size = fread(batch, 1, sizeof batch, stdin);
        uint8_t tweak[16] = {0};
        int length;

        if (ferror(stdin) || size % SECTOR_SIZE != 0)
            return fail("the input is unreadable, or doesn't end on a 512-byte sector");
        if (size == 0)
            break;
        for (size_t i = 0; i < sizeof sector; i++)
            tweak[i] = (uint8_t)(sector >> (8 * i));
        /* The IV is the first sector's tweak, and the provider counts on from there. */
        if (!EVP_CipherInit_ex2(ctx, NULL, NULL, tweak, -1, NULL) ||
            !EVP_CipherUpdate(ctx, batch, &length, batch, (int)size))
            return fail("the cipher failed");
        if (!write_output(batch, size))
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    const bool encrypt = argc == 3 && strcmp(argv[1], "encrypt") == 0;

    if (!encrypt && (argc != 3 || strcmp(argv[1], "decrypt") != 0)) {
        fail("usage: xts_sectors encrypt|decrypt KEY_FILE");
        return EXIT_FAILURE;
    }

    OSSL_PROVIDER *lea = OSSL_PROVIDER_load(NULL, LEA_PROVIDER_NAME);
    EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();
    const bool ok = read_key(key, sizeof key, argv[2]) && start(ctx, encrypt) && convert(ctx);

    OPENSSL_cleanse(key, sizeof key);
    OPENSSL_cleanse(batch, sizeof batch);
    EVP_CIPHER_CTX_free(ctx);
    OSSL_PROVIDER_unload(lea);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
