/*
 * OpenSSL's CTR-DRBG over a cipher, with chosen entropy from TEST-RAND as its parent:
 *
 *     drbg_driver CIPHER df|no-df ENTROPY NONCE PERSONALIZATION [ENTROPY ADDITIONAL SIZE]...
 *
 * Each triple prints SIZE bytes in hex, reseeding first unless its ENTROPY is empty. With no
 * arguments, it draws from RAND_bytes and prints the cipher behind that.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <openssl/rand.h>

enum {
    LONGEST = 4096,
    FIXED_ARGUMENTS = 6
};

struct bytes {
    unsigned char data[LONGEST];
    size_t size;
};

static void check(int ok)
{
    if (!ok) {
        ERR_print_errors_fp(stderr);
        exit(EXIT_FAILURE);
    }
}

static struct bytes from_hex(const char *hex)
{
    struct bytes bytes = {.size = 0};

    check(OPENSSL_hexstr2buf_ex(bytes.data, sizeof bytes.data, &bytes.size, hex, '\0'));
    return bytes;
}

static EVP_RAND_CTX *new_generator(const char *name, EVP_RAND_CTX *parent)
{
    EVP_RAND *rand = EVP_RAND_fetch(NULL, name, NULL);
    EVP_RAND_CTX *generator = EVP_RAND_CTX_new(rand, parent);

    EVP_RAND_free(rand);
    check(generator != NULL);
    return generator;
}

static void supply(EVP_RAND_CTX *source, const char *name, const char *hex)
{
    struct bytes value = from_hex(hex);
    unsigned strength = 256;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_construct_uint(OSSL_RAND_PARAM_STRENGTH, &strength),
        OSSL_PARAM_construct_octet_string(name, value.data, value.size),
        OSSL_PARAM_END,
    };

    check(EVP_RAND_CTX_set_params(source, params));
}

static void generate(EVP_RAND_CTX *drbg, EVP_RAND_CTX *source, char **triple)
{
    const int reseed = triple[0][0] != '\0';
    const struct bytes additional = from_hex(triple[1]);
    struct bytes out = {.size = strtoul(triple[2], NULL, 10)};

    if (reseed)
        supply(source, OSSL_RAND_PARAM_TEST_ENTROPY, triple[0]);
    check(out.size <= sizeof out.data &&
          EVP_RAND_generate(drbg, out.data, out.size, 0, reseed, additional.data, additional.size));
    for (size_t i = 0; i < out.size; i++)
        printf("%02x", out.data[i]);
    putchar('\n');
}

static void print_configured_cipher(void)
{
    unsigned char drawn[16];
    char name[64] = "";
    OSSL_PARAM params[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_DRBG_PARAM_CIPHER, name, sizeof name),
        OSSL_PARAM_END,
    };

    check(RAND_bytes(drawn, sizeof drawn) == 1);
    check(EVP_RAND_CTX_get_params(RAND_get0_public(NULL), params));
    puts(name);
}

int main(int argc, char **argv)
{
    if (argc < FIXED_ARGUMENTS) {
        print_configured_cipher();
        return EXIT_SUCCESS;
    }

    OSSL_PROVIDER *standard = OSSL_PROVIDER_load(NULL, "default");
    OSSL_PROVIDER *lea = OSSL_PROVIDER_load(NULL, "lea");
    EVP_RAND_CTX *source = new_generator("TEST-RAND", NULL);

    supply(source, OSSL_RAND_PARAM_TEST_ENTROPY, argv[3]);
    supply(source, OSSL_RAND_PARAM_TEST_NONCE, argv[4]);
    check(EVP_RAND_instantiate(source, 0, 0, NULL, 0, NULL));

    EVP_RAND_CTX *drbg = new_generator("CTR-DRBG", source);
    /* Never NULL, for which OpenSSL would put in a string of its own. */
    const struct bytes personal = from_hex(argv[5]);
    int use_df = strcmp(argv[2], "df") == 0;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_DRBG_PARAM_CIPHER, argv[1], 0),
        /* Without this, OpenSSL 3.5 looks for the cipher in the default provider alone. */
        OSSL_PARAM_construct_utf8_string(OSSL_DRBG_PARAM_PROPERTIES, "?provider=default", 0),
        OSSL_PARAM_construct_int(OSSL_DRBG_PARAM_USE_DF, &use_df),
        OSSL_PARAM_END,
    };

    check(EVP_RAND_CTX_set_params(drbg, params));
    check(EVP_RAND_instantiate(drbg, 0, 0, personal.data, personal.size, NULL));
    for (int i = FIXED_ARGUMENTS; i + 3 <= argc; i += 3)
        generate(drbg, source, argv + i);

    EVP_RAND_CTX_free(drbg);
    EVP_RAND_CTX_free(source);
    OSSL_PROVIDER_unload(lea);
    OSSL_PROVIDER_unload(standard);
    return EXIT_SUCCESS;
}
