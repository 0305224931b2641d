/*
 * Loads the provider as an application would, and prints whether it met either accommodation. It
 * ignores its arguments, so that tests can give it any name and command line.
 */
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdio.h>

int main(void)
{
    OSSL_PROVIDER *lea = OSSL_PROVIDER_load(NULL, "lea");
    EVP_CIPHER *xts = EVP_CIPHER_fetch(NULL, "LEA-256-XTS", "-fips");

    if (lea == NULL || xts == NULL || ERR_peek_error() != 0) {
        ERR_print_errors_fp(stderr);
        return 1;
    }
    if (EVP_CIPHER_get_mode(xts) != EVP_CIPH_XTS_MODE)
        puts("stream");
    if (OSSL_PROVIDER_available(NULL, "default"))
        puts("default");
    EVP_CIPHER_free(xts);
    OSSL_PROVIDER_unload(lea);
    return 0;
}
