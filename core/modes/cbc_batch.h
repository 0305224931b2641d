/* CBC on many messages. Each goes as it would through block_mode.h. */
#ifndef LEA_CBC_BATCH_H
#define LEA_CBC_BATCH_H

#include "modes/batch.h"
#include "modes/block_mode.h"

struct lea_cbc_batch {
    struct lea_cbc_message {
        uint8_t chain[LEA_BLOCK_SIZE];
        uint8_t held[LEA_BLOCK_SIZE]; /* input that has been taken but not yet processed */
        size_t held_size;
    } messages[LEA_BATCH_MAX_MESSAGES];
};

void lea_cbc_batch_start(struct lea_cbc_batch *batch, const uint8_t *const *ivs, size_t count);

/* Below, `mode` gives the key and the direction. Too little room changes nothing. */

enum lea_status lea_cbc_batch_update(struct lea_cbc_batch *batch, const struct lea_block_mode *mode,
                                     bool padded, const struct lea_pieces *pieces);

/*
 * `pieces` has no input. A message that can't end joins `failed`, the first of them gives the
 * result, and the others are written all the same.
 */
enum lea_status lea_cbc_batch_final(struct lea_cbc_batch *batch, const struct lea_block_mode *mode,
                                    bool padded, const struct lea_pieces *pieces,
                                    lea_message_set *failed);

#endif
