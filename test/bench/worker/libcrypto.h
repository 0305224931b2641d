/* What the workloads that go through EVP share. */
#ifndef LEA_BENCH_LIBCRYPTO_H
#define LEA_BENCH_LIBCRYPTO_H

#include <cstdio>
#include <memory>
#include <string>

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#include "lea/names.h"
#include "protocol.h"

using context_pointer = std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX *)>;

inline void require(bool success)
{
    if (!success) {
        ERR_print_errors_fp(stderr);
        die("an EVP call failed");
    }
}

inline void load_providers()
{
    static const bool loaded = OSSL_PROVIDER_load(nullptr, "default") != nullptr &&
                               OSSL_PROVIDER_load(nullptr, LEA_PROVIDER_NAME) != nullptr;

    require(loaded);
}

/* From the LEA provider or the default one. */
inline EVP_CIPHER *fetch_cipher(const std::string &name)
{
    load_providers();

    EVP_CIPHER *cipher = EVP_CIPHER_fetch(nullptr, name.c_str(), nullptr);

    require(cipher != nullptr);
    return cipher;
}

#endif
