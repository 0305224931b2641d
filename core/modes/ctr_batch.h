/* CTR on many messages, for that mode itself and for GCM. */
#ifndef LEA_CTR_BATCH_H
#define LEA_CTR_BATCH_H

#include <string.h>

#include "modes/batch.h"

struct lea_ctr_batch {
    struct lea_ctr_message {
        uint8_t counter[LEA_BLOCK_SIZE];   /* for the next block of keystream */
        uint8_t keystream[LEA_BLOCK_SIZE]; /* the current block, if `offset` isn't 0 */
        size_t offset;                     /* how many bytes of `keystream` are used */
    } messages[LEA_BATCH_MAX_MESSAGES];
    /* Whether counters carry out of their last four bytes. GCM's don't, and may be secret. */
    bool carries;
};

/* Begins `count` messages in CTR mode. GCM sets up its counters itself. */
static inline void lea_ctr_batch_start(struct lea_ctr_batch *batch, const uint8_t *const *counters,
                                       size_t count)
{
    batch->carries = true;
    for (size_t i = 0; i < count; i++) {
        memcpy(batch->messages[i].counter, counters[i], LEA_BLOCK_SIZE);
        batch->messages[i].offset = 0;
    }
}

/*
 * Encrypts or decrypts the next piece of each message. Each output must have room for its input.
 * Also encrypts `extra` in place in ECB mode, in the same kernel calls as the text. `extra` holds
 * at most one block for each message.
 */
void lea_ctr_batch_crypt(struct lea_ctr_batch *batch, const struct lea_backend *backend,
                         const struct lea_key *key, const struct lea_pieces *pieces, uint8_t *extra,
                         size_t extra_size);

#endif
