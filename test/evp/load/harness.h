/* What the programs here share. Each aborts at the first thing that isn't as it should be. */
#ifndef LOAD_HARNESS_H
#define LOAD_HARNESS_H

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdbool.h>
#include <string.h>

#include "expect.h"
#include "lea/names.h"
#include "pipeline_calls.h"

enum {
    MAX_CIPHERS = 64,
    TEXT_SIZE = 4096,
    TAG_SIZE = 12, /* every AEAD mode takes this without being told beforehand */
};

extern const uint8_t test_key[EVP_MAX_KEY_LENGTH];
extern const uint8_t test_iv[EVP_MAX_IV_LENGTH];

/* A library context with the provider loaded, and every cipher that it offers. */
struct library {
    OSSL_LIB_CTX *context;
    OSSL_PROVIDER *provider;
    EVP_CIPHER *ciphers[MAX_CIPHERS];
    size_t cipher_count;
};

/* The library needs closing even if this fails. */
bool open_library(struct library *library);
void close_library(struct library *library);

struct message {
    uint8_t text[TEXT_SIZE + EVP_MAX_BLOCK_LENGTH]; /* key wrap and GCM-STREAM lengthen it */
    uint8_t tag[16];                                /* zeros, but for an AEAD mode */
    int size;
};

/*
 * Encrypts a text that depends on `seed`, on a duplicate of a new context. Returns false if a call
 * fails. Otherwise it has also checked that the message decrypts to that text.
 */
bool round_trip(const EVP_CIPHER *cipher, size_t seed, struct message *sealed);

/* Makes the provider refuse something, which leaves an error on the queue. */
void provoke_error(const EVP_CIPHER *cipher);

/* Empties the error queue, and says whether any reason on it contained `words`. */
bool failed_with(const char *words);

/* One cipher's functions, to call without EVP and its `int` lengths. */
struct dispatch {
    void *context;
    OSSL_FUNC_cipher_encrypt_init_fn *init;
    OSSL_FUNC_cipher_update_fn *update;
    OSSL_FUNC_cipher_final_fn *final;
    OSSL_FUNC_cipher_cipher_fn *cipher;
    OSSL_FUNC_cipher_get_ctx_params_fn *get_params;
    OSSL_FUNC_cipher_set_ctx_params_fn *set_params;
    OSSL_FUNC_cipher_freectx_fn *free;
    OSSL_FUNC_cipher_dupctx_fn *duplicate;
    const OSSL_ALGORITHM *row;
};

/* With a new context, which `init` sets to encrypt or to decrypt. */
struct dispatch open_dispatch(const struct library *library, const char *name, bool encrypting);

/* A function that the cipher must have. */
const OSSL_DISPATCH *find_function(const OSSL_ALGORITHM *cipher, int id);

#endif
