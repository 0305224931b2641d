/* The life of a cipher context. It holds no pointer into itself, so a copy is a duplicate. */
#ifndef LEA_CONTEXT_H
#define LEA_CONTEXT_H

#include <stdbool.h>

#include "provider.h"

#define LEA_CONTEXT_ALIGNMENT 64

/* For a family to put after the structure of its contexts. */
#define LEA_CHECK_CONTEXT(type)                                                                    \
    _Static_assert(sizeof(type) + LEA_CONTEXT_ALIGNMENT <= 4096, "a context stays under 4 KiB")

/* The start of every family's context. What follows it starts as zeros, on a cache line. */
struct lea_context {
    _Alignas(LEA_CONTEXT_ALIGNMENT) uint8_t iv[LEA_BLOCK_SIZE]; /* as given; zeros until then */
    const struct lea_provider *provider;
    const struct lea_family *family;
    size_t key_size;
    size_t iv_size;
    uint8_t misalignment; /* how far into its allocation this lies */
    bool has_key;
    bool has_iv;
    bool encrypting;
    bool padded;
};

/* `key_bits` is the size of one LEA key. Queues an error if it returns NULL. */
struct lea_context *lea_context_new(const struct lea_provider *provider,
                                    const struct lea_family *family, size_t key_bits);

OSSL_FUNC_cipher_dupctx_fn lea_context_duplicate;
OSSL_FUNC_cipher_freectx_fn lea_context_free;

#endif
