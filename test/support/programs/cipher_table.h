/* A cipher's functions from the provider's own table, since OpenSSL 3.0 has no pipeline calls. */
#ifndef LEA_TEST_CIPHER_TABLE_H
#define LEA_TEST_CIPHER_TABLE_H

#include <openssl/core_dispatch.h>
#include <openssl/provider.h>
#include <stdint.h>
#include <string.h>

#include "expect.h"

#define MAX_PIPES 32

typedef int pipeline_init_function(void *context, const uint8_t *key, size_t key_size, size_t count,
                                   const uint8_t **ivs, size_t iv_size, const OSSL_PARAM params[]);
typedef int pipeline_update_function(void *context, size_t count, uint8_t **out, size_t *written,
                                     const size_t *capacity, const uint8_t **in,
                                     const size_t *size);
typedef int pipeline_final_function(void *context, size_t count, uint8_t **out, size_t *written,
                                    const size_t *capacity);

struct cipher_table {
    OSSL_FUNC_cipher_newctx_fn *new_context;
    OSSL_FUNC_cipher_dupctx_fn *duplicate;
    OSSL_FUNC_cipher_freectx_fn *free_context;
    OSSL_FUNC_cipher_get_ctx_params_fn *get;
    OSSL_FUNC_cipher_set_ctx_params_fn *set;
    OSSL_FUNC_cipher_encrypt_init_fn *init[2]; /* to decrypt, and to encrypt */
    OSSL_FUNC_cipher_update_fn *update;
    OSSL_FUNC_cipher_final_fn *final;
    pipeline_init_function *pipeline_init[2];
    pipeline_update_function *pipeline_update;
    pipeline_final_function *pipeline_final;
};

static inline const OSSL_DISPATCH *find_function(const OSSL_DISPATCH *functions, int id)
{
    for (; functions->function_id != id; functions++)
        EXPECT(functions->function_id != 0);
    return functions;
}

/* `name` is the cipher's first. It must have the pipeline calls, which 3.5 numbers 15 to 18. */
static inline struct cipher_table find_cipher_table(const OSSL_PROVIDER *provider, const char *name)
{
    int uncached = 0;
    const OSSL_ALGORITHM *row = OSSL_PROVIDER_query_operation(provider, OSSL_OP_CIPHER, &uncached);

    EXPECT(row != NULL);
    for (;; row++) {
        EXPECT(row->algorithm_names != NULL);
        if (strcspn(row->algorithm_names, ":") == strlen(name) &&
            strncmp(row->algorithm_names, name, strlen(name)) == 0)
            break;
    }

    const OSSL_DISPATCH *all = row->implementation;

    return (struct cipher_table){
        OSSL_FUNC_cipher_newctx(find_function(all, OSSL_FUNC_CIPHER_NEWCTX)),
        OSSL_FUNC_cipher_dupctx(find_function(all, OSSL_FUNC_CIPHER_DUPCTX)),
        OSSL_FUNC_cipher_freectx(find_function(all, OSSL_FUNC_CIPHER_FREECTX)),
        OSSL_FUNC_cipher_get_ctx_params(find_function(all, OSSL_FUNC_CIPHER_GET_CTX_PARAMS)),
        OSSL_FUNC_cipher_set_ctx_params(find_function(all, OSSL_FUNC_CIPHER_SET_CTX_PARAMS)),
        {OSSL_FUNC_cipher_decrypt_init(find_function(all, OSSL_FUNC_CIPHER_DECRYPT_INIT)),
         OSSL_FUNC_cipher_encrypt_init(find_function(all, OSSL_FUNC_CIPHER_ENCRYPT_INIT))},
        OSSL_FUNC_cipher_update(find_function(all, OSSL_FUNC_CIPHER_UPDATE)),
        OSSL_FUNC_cipher_final(find_function(all, OSSL_FUNC_CIPHER_FINAL)),
        {(pipeline_init_function *)find_function(all, 16)->function,
         (pipeline_init_function *)find_function(all, 15)->function},
        (pipeline_update_function *)find_function(all, 17)->function,
        (pipeline_final_function *)find_function(all, 18)->function,
    };
}

#endif
