/*
 * GCM on many messages at once. Each gets the same result as from gcm.h. A struct lea_gcm supplies
 * the keys.
 */
#ifndef LEA_GCM_BATCH_H
#define LEA_GCM_BATCH_H

#include "modes/ctr_batch.h"
#include "modes/gcm.h"

struct lea_gcm_batch {
    /* Each message's first counter block. They are encrypted in place along with the first text. */
    uint8_t tag_masks[LEA_BATCH_MAX_MESSAGES][LEA_BLOCK_SIZE];
    size_t unmade_masks_size; /* bytes of `tag_masks` still to be encrypted */
    struct lea_ctr_batch ctr;
    struct lea_gcm_message {
        struct lea_hash hash;
        uint64_t aad_size; /* so far, in bytes */
        uint64_t text_size;
    } messages[LEA_BATCH_MAX_MESSAGES];
};

/* Begins `count` messages. Every IV has `iv_size` bytes, at least one. */
void lea_gcm_batch_start(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                         const uint8_t *const *ivs, size_t iv_size, size_t count);

/*
 * Add the next piece of AAD, or encrypt or decrypt the next piece of text, for each message. AAD
 * has no output. For text, each output must have room for its input. A failure changes nothing.
 */
enum lea_status lea_gcm_batch_add_aad(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                                      const struct lea_pieces *pieces);
enum lea_status lea_gcm_batch_crypt(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                                    bool encrypting, const struct lea_pieces *pieces);

/*
 * Each ends the messages. lea_gcm_batch_verify_tags() compares the first `tag_size` bytes, from 1
 * to 16, and returns the set of messages whose tags are wrong.
 */
void lea_gcm_batch_make_tags(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                             uint8_t (*tags)[LEA_GCM_TAG_SIZE], size_t count);
lea_message_set lea_gcm_batch_verify_tags(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                                          uint8_t (*tags)[LEA_GCM_TAG_SIZE], size_t tag_size,
                                          size_t count);

#endif
