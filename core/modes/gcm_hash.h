/*
 * The GHASH of one message. A kernel takes about as long for one block as for a full vector. So a
 * short message's AAD, text and lengths are queued, and then hashed in one call.
 */
#ifndef LEA_GCM_HASH_H
#define LEA_GCM_HASH_H

#include "cipher/kernels.h"
#include "modes/buffers.h"

#define LEA_HASH_QUEUE_SIZE (24 * LEA_BLOCK_SIZE)

/* What the messages under one key share. */
struct lea_hasher {
    struct lea_ghash_key key;
    const struct lea_ghash *ghash;
};

struct lea_hash {
    uint8_t queue[LEA_HASH_QUEUE_SIZE + LEA_BLOCK_SIZE]; /* the extra block is room to pad in */
    uint8_t digest[LEA_BLOCK_SIZE];                      /* of all that came before the queue */
    size_t queued;
};

static inline void lea_hash_reset(struct lea_hash *hash)
{
    memset(hash->digest, 0, sizeof hash->digest);
    hash->queued = 0;
}

/* Hashes the queue, which must hold whole blocks. */
static inline void lea_hash_flush(struct lea_hash *hash, const struct lea_hasher *hasher)
{
    if (hash->queued != 0)
        hasher->ghash->update(&hasher->key, hash->digest, hash->queue,
                              hash->queued / LEA_BLOCK_SIZE);
    hash->queued = 0;
}

static inline void lea_hash_enqueue(struct lea_hash *hash, const uint8_t *bytes, size_t size)
{
    uint8_t *end = hash->queue + hash->queued;

    hash->queued += size;
    if (size <= LEA_FEW_BYTES)
        lea_copy_few(end, bytes, size);
    else
        memcpy(end, bytes, size);
}

/* Adds `bytes` to the hash. If they don't fit in the queue, whole blocks are hashed directly. */
static inline void lea_hash_absorb(struct lea_hash *hash, const struct lea_hasher *hasher,
                                   const uint8_t *bytes, size_t size)
{
    if (size > LEA_HASH_QUEUE_SIZE - hash->queued) {
        const size_t head = lea_round_up_to_blocks(hash->queued) - hash->queued;
        const size_t whole = lea_round_down_to_blocks(size - head);

        lea_hash_enqueue(hash, bytes, head);
        lea_hash_flush(hash, hasher);
        hasher->ghash->update(&hasher->key, hash->digest, bytes + head, whole / LEA_BLOCK_SIZE);
        bytes += head + whole;
        size -= head + whole;
    }
    lea_hash_enqueue(hash, bytes, size);
}

/* Pads the queue with zeros to a whole number of blocks. */
static inline void lea_hash_pad(struct lea_hash *hash)
{
    memset(hash->queue + hash->queued, 0, LEA_BLOCK_SIZE);
    hash->queued = lea_round_up_to_blocks(hash->queued);
}

/*
 * Pads the input and appends GCM's block of two lengths. The sizes are in bytes. Call
 * lea_hash_flush() next, to get the result in `digest`.
 */
static inline void lea_hash_end(struct lea_hash *hash, uint64_t first_size, uint64_t second_size)
{
    lea_hash_pad(hash);

    uint8_t *lengths = hash->queue + hash->queued;

    hash->queued += LEA_BLOCK_SIZE;
    lea_store_be64(lengths, first_size * 8);
    lea_store_be64(lengths + 8, second_size * 8);
}

#endif
