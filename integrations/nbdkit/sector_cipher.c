#include "sector_cipher.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <nbdkit-filter.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <openssl/sha.h>

#include "header.h"
#include "installed_files.h"
#include "lea/names.h"

enum {
    IV_SIZE = 16,
    MAX_IVS = LEA_MAX_RUN_SIZE / LEA_LUKS_UNIT,
};

/* The keyed contexts never change. Each call works on a copy, so threads share no state. */
struct lea_sector_cipher {
    struct lea_sector_format format;
    OSSL_LIB_CTX *library;
    OSSL_PROVIDER *lea, *hashes;
    EVP_CIPHER_CTX *encrypt, *decrypt;
    EVP_CIPHER_CTX *essiv; /* NULL for XTS */
};

static bool fail(const char *what)
{
    const char *reason = ERR_reason_error_string(ERR_peek_error());

    nbdkit_error("%s: %s", what, reason != NULL ? reason : "OpenSSL gives no reason");
    ERR_clear_error();
    return false;
}

static bool load_providers(struct lea_sector_cipher *cipher)
{
    cipher->library = OSSL_LIB_CTX_new();
    if (cipher->library == NULL)
        return fail("cannot start OpenSSL");

    char *name = lea_provider_name();

    cipher->lea = name != NULL ? OSSL_PROVIDER_load(cipher->library, name) : NULL;
    free(name);
    if (cipher->lea == NULL)
        return fail("cannot load lea.so, from beside the filter or from OpenSSL's modules folder");
    cipher->hashes = OSSL_PROVIDER_load(cipher->library, "default");
    return cipher->hashes != NULL || fail("cannot load OpenSSL's default provider");
}

/* CBC is given every sector's IV. XTS counts them itself, so they must step by 1. */
static bool takes_many_sectors(const struct lea_sector_format *format)
{
    return format->essiv || format->sector_size == LEA_LUKS_UNIT;
}

static bool key_context(EVP_CIPHER_CTX **context, OSSL_LIB_CTX *library, const char *name,
                        const uint8_t *key, bool encrypting, const OSSL_PARAM *params)
{
    EVP_CIPHER *algorithm = EVP_CIPHER_fetch(library, name, LEA_PROVIDER_PROPERTY);

    *context = EVP_CIPHER_CTX_new();

    const bool keyed = algorithm != NULL && *context != NULL &&
                       EVP_CipherInit_ex2(*context, algorithm, key, NULL, encrypting, params);

    EVP_CIPHER_free(algorithm);
    return keyed || fail(name);
}

static bool key_data(struct lea_sector_cipher *cipher, const uint8_t *key)
{
    const struct lea_sector_format *format = &cipher->format;
    size_t unit_size = takes_many_sectors(format) ? format->sector_size : 0;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_construct_size_t(LEA_CIPHER_PARAM_DATA_UNIT_SIZE, &unit_size),
        OSSL_PARAM_END,
    };
    char name[40];

    if (format->essiv)
        snprintf(name, sizeof name, "LEA-%zu-CBC", format->key_size * CHAR_BIT);
    else
        snprintf(name, sizeof name, "LEA-%zu-XTS", format->key_size * CHAR_BIT / 2);
    return key_context(&cipher->encrypt, cipher->library, name, key, true, params) &&
           key_context(&cipher->decrypt, cipher->library, name, key, false, params);
}

static bool key_essiv(struct lea_sector_cipher *cipher, const uint8_t *key)
{
    uint8_t salt[SHA256_DIGEST_LENGTH];
    const bool keyed =
        EVP_Q_digest(cipher->library, "SHA256", NULL, key, cipher->format.key_size, salt, NULL)
            ? key_context(&cipher->essiv, cipher->library, "LEA-256-ECB", salt, true, NULL)
            : fail("SHA256");

    OPENSSL_cleanse(salt, sizeof salt);
    return keyed;
}

struct lea_sector_cipher *lea_sector_cipher_new(const struct lea_sector_format *format,
                                                const uint8_t *key)
{
    struct lea_sector_cipher *cipher = calloc(1, sizeof *cipher);

    if (cipher == NULL) {
        nbdkit_error("out of memory");
        return NULL;
    }
    cipher->format = *format;
    if (load_providers(cipher) && key_data(cipher, key) &&
        (!format->essiv || key_essiv(cipher, key)))
        return cipher;
    lea_sector_cipher_free(cipher);
    return NULL;
}

void lea_sector_cipher_free(struct lea_sector_cipher *cipher)
{
    if (cipher == NULL)
        return;
    EVP_CIPHER_CTX_free(cipher->encrypt);
    EVP_CIPHER_CTX_free(cipher->decrypt);
    EVP_CIPHER_CTX_free(cipher->essiv);
    if (cipher->hashes != NULL)
        OSSL_PROVIDER_unload(cipher->hashes);
    if (cipher->lea != NULL)
        OSSL_PROVIDER_unload(cipher->lea);
    OSSL_LIB_CTX_free(cipher->library);
    free(cipher);
}

static EVP_CIPHER_CTX *copy_of(const EVP_CIPHER_CTX *original)
{
    EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();

    if (copy != NULL && EVP_CIPHER_CTX_copy(copy, original))
        return copy;
    EVP_CIPHER_CTX_free(copy);
    return NULL;
}

static bool update(EVP_CIPHER_CTX *context, uint8_t *out, const uint8_t *in, size_t size)
{
    int written = 0;

    return EVP_CipherUpdate(context, out, &written, in, (int)size) && (size_t)written == size;
}

static void plain64(uint64_t offset, uint8_t iv[IV_SIZE])
{
    const uint64_t number = offset / LEA_LUKS_UNIT;

    memset(iv, 0, IV_SIZE);
    for (size_t i = 0; i < sizeof number; i++)
        iv[i] = (uint8_t)(number >> (CHAR_BIT * i));
}

static bool crypt_xts(const struct lea_sector_cipher *cipher, EVP_CIPHER_CTX *context,
                      uint64_t offset, uint8_t *out, const uint8_t *in, size_t size)
{
    const size_t step = takes_many_sectors(&cipher->format) ? size : cipher->format.sector_size;
    bool ok = true;

    for (size_t done = 0; ok && done < size; done += step) {
        uint8_t iv[IV_SIZE];

        plain64(offset + done, iv);
        ok = EVP_CipherInit_ex2(context, NULL, NULL, iv, -1, NULL) &&
             update(context, out + done, in + done, step);
    }
    return ok;
}

static bool crypt_essiv(const struct lea_sector_cipher *cipher, EVP_CIPHER_CTX *context,
                        uint64_t offset, uint8_t *out, const uint8_t *in, size_t size)
{
    const size_t sector = cipher->format.sector_size;
    const size_t count = size / sector;
    EVP_CIPHER_CTX *essiv = copy_of(cipher->essiv);
    uint8_t ivs[MAX_IVS * IV_SIZE];
    const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(LEA_CIPHER_PARAM_DATA_UNIT_IVS, ivs, count * IV_SIZE),
        OSSL_PARAM_END,
    };

    for (size_t i = 0; i < count; i++)
        plain64(offset + i * sector, ivs + i * IV_SIZE);

    const bool ok = essiv != NULL && update(essiv, ivs, ivs, count * IV_SIZE) &&
                    EVP_CIPHER_CTX_set_params(context, params) && update(context, out, in, size);

    OPENSSL_cleanse(ivs, count * IV_SIZE);
    EVP_CIPHER_CTX_free(essiv);
    return ok;
}

bool lea_crypt_sectors(const struct lea_sector_cipher *cipher, bool encrypting, uint64_t offset,
                       uint8_t *out, const uint8_t *in, size_t size)
{
    EVP_CIPHER_CTX *context = copy_of(encrypting ? cipher->encrypt : cipher->decrypt);
    const bool ok =
        context != NULL && size <= LEA_MAX_RUN_SIZE &&
        (cipher->format.essiv ? crypt_essiv : crypt_xts)(cipher, context, offset, out, in, size);

    EVP_CIPHER_CTX_free(context);
    return ok || fail(encrypting ? "cannot encrypt" : "cannot decrypt");
}
