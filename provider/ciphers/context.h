/* The life of a cipher context. It holds no pointer into itself, so a copy is a duplicate. */
#ifndef LEA_CONTEXT_H
#define LEA_CONTEXT_H

#include "ciphers/family.h"

/* `key_bits` is the size of one LEA key. Queues an error if it returns NULL. */
struct lea_context *lea_context_new(const struct lea_provider *provider,
                                    const struct lea_family *family, size_t key_bits);

/*
 * What only some contexts need lies in a second allocation, so that the others stay small. It is
 * duplicated and wiped with the context, and holds no pointer into itself either.
 */
struct lea_extension {
    size_t size;
    uint64_t contents[];
};

/* At least `size` bytes, whose old contents may be lost. NULL, with no change, if memory is short.
 */
void *lea_context_reserve_extension(struct lea_context *context, size_t size);

OSSL_FUNC_cipher_dupctx_fn lea_context_duplicate;
OSSL_FUNC_cipher_freectx_fn lea_context_free;

/* The calls on one message, for a cipher of any family. They are in dispatch.c. */
OSSL_FUNC_cipher_encrypt_init_fn lea_cipher_encrypt_init;
OSSL_FUNC_cipher_decrypt_init_fn lea_cipher_decrypt_init;
OSSL_FUNC_cipher_update_fn lea_cipher_update;
OSSL_FUNC_cipher_final_fn lea_cipher_final;
OSSL_FUNC_cipher_cipher_fn lea_cipher_cipher;

#endif
