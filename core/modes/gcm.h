/*
 * GCM (SP 800-38D). For each message: start, add any AAD, process any text, and then make or verify
 * the tag.
 */
#ifndef LEA_GCM_H
#define LEA_GCM_H

#include <stdbool.h>

#include "modes/gcm_hash.h"
#include "modes/status.h"

#define LEA_GCM_TAG_SIZE ((size_t)16)
#define LEA_GCM_USUAL_IV_SIZE ((size_t)12)
#define LEA_GCM_MAX_AAD_SIZE ((UINT64_C(1) << 61) - 1)
#define LEA_GCM_MAX_TEXT_SIZE ((UINT64_C(1) << 36) - 32)

/*
 * The size of the keystream buffer. A kernel takes about as long for one block as for a full
 * vector, so one call makes both the tag's mask and all the keystream of a short message.
 */
#define LEA_GCM_KEYSTREAM_SIZE (48 * LEA_BLOCK_SIZE)

struct lea_gcm {
    uint8_t keystream[LEA_GCM_KEYSTREAM_SIZE];
    struct lea_hasher hasher;
    const struct lea_backend *backend;
    uint64_t aad_size; /* so far in this message, in bytes */
    uint64_t text_size;
    size_t keystream_used;
    size_t keystream_size;
    bool aad_closed; /* the AAD has been padded, and `tag_mask` made */
    struct lea_hash hash;
    struct lea_key key;
    uint8_t counter[LEA_BLOCK_SIZE];
    uint8_t tag_mask[LEA_BLOCK_SIZE];
};

void lea_gcm_set_key(struct lea_gcm *gcm, const struct lea_backend *backend,
                     const struct lea_ghash *ghash, const uint8_t *key, size_t size);

/*
 * Computes the first counter block for an IV that is not 12 bytes long. The result depends on the
 * hash key, so it is secret: never branch on it.
 */
void lea_gcm_hash_iv(const struct lea_hasher *hasher, struct lea_hash *scratch,
                     uint8_t counter[LEA_BLOCK_SIZE], const uint8_t *iv, size_t size);

/* Begins a message. The IV has at least one byte. */
void lea_gcm_start(struct lea_gcm *gcm, const uint8_t *iv, size_t size);

/*
 * Add the next `size` bytes of AAD, or encrypt or decrypt the next `size` bytes of text. A failure
 * changes nothing. `out` may overlap `in`.
 */
enum lea_status lea_gcm_add_aad(struct lea_gcm *gcm, const uint8_t *aad, size_t size);
enum lea_status lea_gcm_crypt(struct lea_gcm *gcm, bool encrypting, uint8_t *out, const uint8_t *in,
                              size_t size);

/* Each ends the message. lea_gcm_verify_tag() compares the first `size` bytes, from 1 to 16. */
void lea_gcm_make_tag(struct lea_gcm *gcm, uint8_t tag[LEA_GCM_TAG_SIZE]);
enum lea_status lea_gcm_verify_tag(struct lea_gcm *gcm, const uint8_t *tag, size_t size);

#endif
