/* Loads the provider, and prints for each name whether a fetch and the old look-up find it. */
#include <stdio.h>

#include <openssl/evp.h>
#include <openssl/provider.h>

int main(int argc, char **argv)
{
    OSSL_PROVIDER *lea = OSSL_PROVIDER_try_load(NULL, "lea", 1);

    for (int i = 1; i < argc; i++) {
        EVP_CIPHER *fetched = EVP_CIPHER_fetch(NULL, argv[i], NULL);

        printf("%d %d\n", fetched != NULL, EVP_get_cipherbyname(argv[i]) != NULL);
        EVP_CIPHER_free(fetched);
    }
    OSSL_PROVIDER_unload(lea);
    return 0;
}
