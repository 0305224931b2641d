/* CCM (SP 800-38C). A message takes two calls: a start with all the AAD, then all the text. */
#ifndef LEA_CCM_H
#define LEA_CCM_H

#include <stdbool.h>

#include "modes/ctr.h"
#include "modes/status.h"

#define LEA_CCM_MIN_NONCE_SIZE ((size_t)7)
#define LEA_CCM_MAX_NONCE_SIZE ((size_t)13)
#define LEA_CCM_MAX_TAG_SIZE ((size_t)16)

/* The sizes in bytes that CCM must know before it can authenticate anything. */
struct lea_ccm_sizes {
    size_t nonce;
    size_t tag;
    size_t text;
};

struct lea_ccm {
    struct lea_ctr ctr; /* set its key with lea_ctr_set_key: the MAC uses the same */
    uint8_t mac[LEA_BLOCK_SIZE];
    uint8_t tag_mask[LEA_BLOCK_SIZE];
    struct lea_ccm_sizes sizes;
};

static inline bool lea_ccm_is_tag_size(size_t size)
{
    return size >= 4 && size <= LEA_CCM_MAX_TAG_SIZE && size % 2 == 0;
}

/* Returns whether `text_size` fits in CCM's length field of 15 - `nonce_size` bytes. */
static inline bool lea_ccm_text_fits(size_t text_size, size_t nonce_size)
{
    return nonce_size == LEA_CCM_MIN_NONCE_SIZE ||
           (uint64_t)text_size >> (8 * (15 - nonce_size)) == 0;
}

/* Begins a message and authenticates its AAD. The caller must have checked `sizes`. */
void lea_ccm_start(struct lea_ccm *ccm, struct lea_ccm_sizes sizes, const uint8_t *nonce,
                   const uint8_t *aad, size_t aad_size);

/*
 * Encrypt or decrypt the whole text and end the message, using the sizes given to lea_ccm_start().
 * `out` may overlap `in`, but not `tag`. If the tag is wrong, lea_ccm_open() zeroes the output and
 * returns LEA_TAG_MISMATCH.
 */
void lea_ccm_seal(struct lea_ccm *ccm, uint8_t *out, const uint8_t *in, uint8_t *tag);
enum lea_status lea_ccm_open(struct lea_ccm *ccm, uint8_t *out, const uint8_t *in,
                             const uint8_t *tag);

#endif
