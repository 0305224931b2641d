/*
 * What the modes that take many messages at once have in common.
 *
 * A kernel takes about as long for one block as for a pass of them. So the blocks of short messages
 * are pooled, and go through the ECB kernel together.
 */
#ifndef LEA_BATCH_H
#define LEA_BATCH_H

#include <stdbool.h>

#include "cipher/kernels.h"
#include "modes/status.h"

#define LEA_BATCH_MAX_MESSAGES ((size_t)32)

/* Bit i stands for message i. */
typedef uint32_t lea_message_set;

/*
 * The next piece of each of `count` messages. A buffer may be NULL if its size or capacity is 0. A
 * message's output may overlap its own input in any way, but no buffer of another message.
 */
struct lea_pieces {
    size_t count;
    uint8_t *const *out;
    size_t *written;
    const size_t *capacity;
    const uint8_t *const *in;
    const size_t *size;
};

#define LEA_POOL_SIZE (LEA_WHOLE_PASSES_BLOCKS * LEA_BLOCK_SIZE)

/* A message of at least this many bytes is faster in its mode's own kernel than in the pool. */
#define LEA_UNPOOLED_SIZE (32 * LEA_BLOCK_SIZE)

/*
 * Encrypts or decrypts `size` bytes of whole blocks in place, with the faster kernel for that size.
 */
static inline void lea_crypt_pool(const struct lea_backend *backend, const struct lea_key *key,
                                  bool encrypting, uint8_t *pool, size_t size)
{
    if (size == LEA_BLOCK_SIZE)
        (encrypting ? backend->encrypt_block : backend->decrypt_block)(key, pool, pool);
    else
        (encrypting ? backend->ecb_encrypt : backend->ecb_decrypt)(key, pool, pool,
                                                                   size / LEA_BLOCK_SIZE);
}

#endif
