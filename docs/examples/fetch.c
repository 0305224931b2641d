/* Fetches each cipher named on the command line, and prints its provider and its sizes. */
#include <stdio.h>
#include <stdlib.h>

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

int main(int argc, char **argv)
{
    /* Loading any provider switches off the automatic load of the default one. */
    OSSL_PROVIDER *standard = OSSL_PROVIDER_load(NULL, "default");
    OSSL_PROVIDER *lea = OSSL_PROVIDER_load(NULL, "lea");
    int ok = standard != NULL && lea != NULL;

    for (int i = 1; ok && i < argc; i++) {
        /* Not EVP_get_cipherbyname, which knows only the ciphers built into libcrypto. */
        EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, argv[i], NULL);

        ok = cipher != NULL;
        if (ok)
            printf("%s from %s: key %d, IV %d, block %d\n", EVP_CIPHER_get0_name(cipher),
                   OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)),
                   EVP_CIPHER_get_key_length(cipher), EVP_CIPHER_get_iv_length(cipher),
                   EVP_CIPHER_get_block_size(cipher));
        EVP_CIPHER_free(cipher);
    }
    ERR_print_errors_fp(stderr);
    OSSL_PROVIDER_unload(lea);
    OSSL_PROVIDER_unload(standard);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
