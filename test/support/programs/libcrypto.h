/* libcrypto, found at run time so that one program can drive every version of OpenSSL. */
#ifndef LEA_TEST_LIBCRYPTO_H
#define LEA_TEST_LIBCRYPTO_H

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#define LIBCRYPTO_FUNCTIONS(X)                                                                     \
    X(ERR_get_error_all)                                                                           \
    X(ERR_reason_error_string)                                                                     \
    X(EVP_CIPHER_CTX_copy)                                                                         \
    X(EVP_CIPHER_CTX_ctrl)                                                                         \
    X(EVP_CIPHER_CTX_free)                                                                         \
    X(EVP_CIPHER_CTX_get_params)                                                                   \
    X(EVP_CIPHER_CTX_new)                                                                          \
    X(EVP_CIPHER_CTX_set_key_length)                                                               \
    X(EVP_CIPHER_CTX_set_padding)                                                                  \
    X(EVP_CIPHER_CTX_set_params)                                                                   \
    X(EVP_CIPHER_fetch)                                                                            \
    X(EVP_CIPHER_free)                                                                             \
    X(EVP_CIPHER_get_block_size)                                                                   \
    X(EVP_CIPHER_get_flags)                                                                        \
    X(EVP_CIPHER_get_iv_length)                                                                    \
    X(EVP_CIPHER_get_key_length)                                                                   \
    X(EVP_Cipher)                                                                                  \
    X(EVP_CipherFinal_ex)                                                                          \
    X(EVP_CipherInit_ex2)                                                                          \
    X(EVP_CipherUpdate)                                                                            \
    X(OSSL_PROVIDER_get0_provider_ctx)                                                             \
    X(OSSL_PROVIDER_get_params)                                                                    \
    X(OSSL_PROVIDER_load)                                                                          \
    X(OSSL_PROVIDER_query_operation)                                                               \
    X(OSSL_PROVIDER_self_test)                                                                     \
    X(OSSL_PROVIDER_unload)

struct libcrypto {
#define DECLARE(name) __typeof__(name) *(name);
    LIBCRYPTO_FUNCTIONS(DECLARE)
#undef DECLARE
};

extern struct libcrypto crypto;

/* Fills `crypto` from the library of that name or path, or ends the program. */
void load_libcrypto(const char *path);

/* The same for one function that not every version has. */
void find_in_libcrypto(const char *name, void *function_pointer);

#endif
