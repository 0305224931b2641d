/* GCM on many messages. Each goes as it would through gcm.h, whose structure gives the keys. */
#ifndef LEA_GCM_BATCH_H
#define LEA_GCM_BATCH_H

#include "modes/ctr_batch.h"
#include "modes/gcm.h"

struct lea_gcm_batch {
    /* The first counter blocks, until they are encrypted along with the first text. */
    uint8_t tag_masks[LEA_BATCH_MAX_MESSAGES][LEA_BLOCK_SIZE];
    size_t unmade_masks_size; /* 0 from then on */
    struct lea_ctr_batch ctr;
    struct lea_gcm_message {
        struct lea_hash hash;
        uint64_t aad_size; /* so far, in bytes */
        uint64_t text_size;
    } messages[LEA_BATCH_MAX_MESSAGES];
};

/* Every IV has `iv_size` bytes, which is at least one. */
void lea_gcm_batch_start(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                         const uint8_t *const *ivs, size_t iv_size, size_t count);

/* These two change nothing if they fail. AAD has no output, and text has room for its own. */
enum lea_status lea_gcm_batch_add_aad(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                                      const struct lea_pieces *pieces);
enum lea_status lea_gcm_batch_crypt(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                                    bool encrypting, const struct lea_pieces *pieces);

/* Either of these ends the messages. The second gives those whose first 1 to 16 bytes differ. */
void lea_gcm_batch_make_tags(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                             uint8_t (*tags)[LEA_GCM_TAG_SIZE], size_t count);
lea_message_set lea_gcm_batch_verify_tags(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                                          uint8_t (*tags)[LEA_GCM_TAG_SIZE], size_t tag_size,
                                          size_t count);

#endif
