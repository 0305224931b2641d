#include "modes/gcm_batch.h"

#include "cipher/constant_time.h"

/* A counter that was hashed from an IV is secret. */
static LEA_NOINLINE_IF_TIGHT void count_on(uint8_t *next, const uint8_t *counter)
{
    /* In the pieces that were just stored: a wider load would have to wait for them. */
    lea_store_le64(next, lea_load_le64(counter));
    lea_store_le32(next + 8, lea_load_le32(counter + 8));
    lea_store_be32(next + LEA_COUNT_OFFSET, lea_load_be32(counter + LEA_COUNT_OFFSET) + 1);
    if (LEA_32_BIT)
        lea_clear_registers();
}

/* A message's first counter block masks its tag, and its text begins with the next. */
void lea_gcm_batch_start(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                         const uint8_t *const *ivs, size_t iv_size, size_t count)
{
    batch->ctr.carries = false;
    batch->unmade_masks_size = count * LEA_BLOCK_SIZE;
    for (size_t i = 0; i < count; i++) {
        struct lea_gcm_message *message = &batch->messages[i];
        uint8_t *first = batch->tag_masks[i];

        if (iv_size == LEA_GCM_USUAL_IV_SIZE) {
            memcpy(first, ivs[i], LEA_GCM_USUAL_IV_SIZE);
            lea_store_be32(first + LEA_COUNT_OFFSET, 1);
        } else {
            lea_gcm_hash_iv(&keys->hasher, &message->hash, first, ivs[i], iv_size);
        }
        count_on(batch->ctr.messages[i].counter, first);
        batch->ctr.messages[i].offset = 0;
        lea_hash_reset(&message->hash);
        message->aad_size = 0;
        message->text_size = 0;
    }
}

enum lea_status lea_gcm_batch_add_aad(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                                      const struct lea_pieces *pieces)
{
    for (size_t i = 0; i < pieces->count; i++) {
        if (pieces->size[i] != 0 && batch->messages[i].text_size != 0)
            return LEA_AAD_AFTER_TEXT;
        if (pieces->size[i] > LEA_GCM_MAX_AAD_SIZE - batch->messages[i].aad_size)
            return LEA_AAD_TOO_LONG;
    }
    for (size_t i = 0; i < pieces->count; i++) {
        const size_t size = pieces->size[i];

        batch->messages[i].aad_size += size;
        lea_hash_absorb(&batch->messages[i].hash, &keys->hasher, pieces->in[i], size);
        pieces->written[i] = size;
    }
    return LEA_OK;
}

static void absorb_text(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                        const uint8_t *const *ciphertexts, const size_t *sizes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct lea_gcm_message *message = &batch->messages[i];
        const size_t size = sizes[i];

        if (size == 0)
            continue;
        if (message->text_size == 0)
            lea_hash_pad(&message->hash);
        message->text_size += size;
        lea_hash_absorb(&message->hash, &keys->hasher, ciphertexts[i], size);
    }
}

enum lea_status lea_gcm_batch_crypt(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                                    bool encrypting, const struct lea_pieces *pieces)
{
    for (size_t i = 0; i < pieces->count; i++)
        if (pieces->size[i] > LEA_GCM_MAX_TEXT_SIZE - batch->messages[i].text_size)
            return LEA_TEXT_TOO_LONG;
    if (!encrypting)
        absorb_text(batch, keys, pieces->in, pieces->size, pieces->count);
    lea_ctr_batch_crypt(&batch->ctr, keys->backend, &keys->key, pieces, (uint8_t *)batch->tag_masks,
                        batch->unmade_masks_size);
    batch->unmade_masks_size = 0;
    if (encrypting)
        absorb_text(batch, keys, (const uint8_t *const *)pieces->out, pieces->size, pieces->count);
    return LEA_OK;
}

/*
 * In separate loops, so that no load waits for a store, and one message's hash overlaps the next.
 */
void lea_gcm_batch_make_tags(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                             uint8_t (*tags)[LEA_GCM_TAG_SIZE], size_t count)
{
    struct lea_gcm_message *messages = batch->messages;

    for (size_t i = 0; i < count; i++)
        lea_hash_end(&messages[i].hash, messages[i].aad_size, messages[i].text_size);
    for (size_t i = 0; i < count; i++)
        lea_hash_flush(&messages[i].hash, &keys->hasher);
    if (batch->unmade_masks_size != 0)
        lea_crypt_pool(keys->backend, &keys->key, true, (uint8_t *)batch->tag_masks,
                       batch->unmade_masks_size);
    for (size_t i = 0; i < count; i++)
        lea_xor_block(tags[i], messages[i].hash.digest, batch->tag_masks[i]);
}

lea_message_set lea_gcm_batch_verify_tags(struct lea_gcm_batch *batch, const struct lea_gcm *keys,
                                          uint8_t (*tags)[LEA_GCM_TAG_SIZE], size_t tag_size,
                                          size_t count)
{
    uint8_t genuine[LEA_BATCH_MAX_MESSAGES][LEA_GCM_TAG_SIZE];
    lea_message_set forged = 0;

    lea_gcm_batch_make_tags(batch, keys, genuine, count);
    for (size_t i = 0; i < count; i++)
        forged |= (lea_message_set)!lea_secrets_equal(genuine[i], tags[i], tag_size) << i;
    lea_wipe(genuine, count * sizeof *genuine);
    return forged;
}
