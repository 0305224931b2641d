/*
 * Loads the provider as an application would, and prints whether it met either accommodation. It
 * ignores its arguments, so that tests can give it any name and command line. Before that it
 * loads the config file in $PROBE_CONFIG and the provider in $PROBE_PROVIDER, if they are set.
 */
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    const char *config = getenv("PROBE_CONFIG");
    const char *provider = getenv("PROBE_PROVIDER");

    if (config != NULL && OSSL_LIB_CTX_load_config(NULL, config) <= 0)
        return 1;
    OSSL_PROVIDER *other = provider == NULL ? NULL : OSSL_PROVIDER_load(NULL, provider);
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
    if (other != NULL)
        OSSL_PROVIDER_unload(other);
    return 0;
}
