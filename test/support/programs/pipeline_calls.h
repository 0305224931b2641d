/* OpenSSL 3.5's pipeline functions of a provider, which 3.0's headers don't have. */
#ifndef LEA_TEST_PIPELINE_CALLS_H
#define LEA_TEST_PIPELINE_CALLS_H

#include <openssl/core.h>

enum {
    PIPELINE_ENCRYPT_INIT = 15,
    PIPELINE_DECRYPT_INIT = 16,
    PIPELINE_UPDATE = 17,
    PIPELINE_FINAL = 18,
};

typedef int pipeline_init_fn(void *context, const unsigned char *key, size_t key_size, size_t count,
                             const unsigned char **ivs, size_t iv_size, const OSSL_PARAM params[]);
typedef int pipeline_update_fn(void *context, size_t count, unsigned char **out, size_t *written,
                               const size_t *room, const unsigned char **in, const size_t *size);
typedef int pipeline_final_fn(void *context, size_t count, unsigned char **out, size_t *written,
                              const size_t *room);

#endif
