/* CBC on many messages at once. Each gets the same result as from block_mode.h. */
#ifndef LEA_CBC_BATCH_H
#define LEA_CBC_BATCH_H

#include "modes/batch.h"
#include "modes/block_mode.h"

struct lea_cbc_batch {
    uint8_t chains[LEA_BATCH_MAX_MESSAGES][LEA_BLOCK_SIZE];
    /* Input that has been taken but not yet processed: at most a block, and room to pad it. */
    uint8_t held[LEA_BATCH_MAX_MESSAGES][2 * LEA_BLOCK_SIZE];
    uint8_t held_sizes[LEA_BATCH_MAX_MESSAGES];
};

/* Begins `count` messages, each with its own IV. */
void lea_cbc_batch_start(struct lea_cbc_batch *batch, const uint8_t *const *ivs, size_t count);

/*
 * In the functions below, `mode` supplies the key and the direction. If an output is too small,
 * they fail and change nothing.
 */

/* Processes the next piece of each message. */
enum lea_status lea_cbc_batch_update(struct lea_cbc_batch *batch, const struct lea_block_mode *mode,
                                     bool padded, const struct lea_pieces *pieces);

/*
 * Ends the messages. `pieces` has no input. Adds each message with a wrong length or padding to
 * `*failed`, and returns the status of the first such message. The other messages are still
 * written.
 */
enum lea_status lea_cbc_batch_final(struct lea_cbc_batch *batch, const struct lea_block_mode *mode,
                                    bool padded, const struct lea_pieces *pieces,
                                    lea_message_set *failed);

#endif
