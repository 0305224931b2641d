/* CTR on many messages, for that mode itself and for GCM. */
#ifndef LEA_CTR_BATCH_H
#define LEA_CTR_BATCH_H

#include <string.h>

#include "modes/batch.h"

struct lea_ctr_batch {
    struct lea_ctr_message {
        uint8_t counter[LEA_BLOCK_SIZE];   /* of the first block that hasn't been begun */
        uint8_t keystream[LEA_BLOCK_SIZE]; /* of the block before it, while `offset` isn't 0 */
        size_t offset;                     /* how far the text reaches into that block */
    } messages[LEA_BATCH_MAX_MESSAGES];
    bool carries; /* out of the last four bytes. GCM's counters don't, and may be secret. */
};

/* For CTR itself. */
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
 * Each output has room for its input. `extra` is up to a block for each message, which is encrypted
 * in place as in ECB, and shares the text's passes.
 */
void lea_ctr_batch_crypt(struct lea_ctr_batch *batch, const struct lea_backend *backend,
                         const struct lea_key *key, const struct lea_pieces *pieces, uint8_t *extra,
                         size_t extra_size);

#endif
