/*
 * Creates, duplicates and frees cipher contexts. A context holds no pointer into itself, so its
 * bytes can simply be copied.
 */
#ifndef LEA_CONTEXT_H
#define LEA_CONTEXT_H

#include "ciphers/family.h"

/*
 * Returns a new context, or queues an error and returns NULL. `key_bits` is the size of one LEA
 * key, even in a mode that takes two.
 */
struct lea_context *lea_context_new(const struct lea_provider *provider,
                                    const struct lea_family *family, size_t key_bits);

/*
 * A second allocation, for state that only some contexts need, so that other contexts stay small.
 * The extension is duplicated and wiped with its context, and must hold no pointer into itself.
 */
struct lea_extension {
    size_t size;
    uint64_t contents[];
};

/*
 * Makes the context's extension at least `size` bytes long, and returns its contents. The old
 * contents may be lost. If memory runs out, returns NULL and changes nothing.
 */
void *lea_context_reserve_extension(struct lea_context *context, size_t size);

OSSL_FUNC_cipher_dupctx_fn lea_context_duplicate;
OSSL_FUNC_cipher_freectx_fn lea_context_free;

#endif
