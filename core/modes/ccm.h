/* CCM (SP 800-38C). A message is a start, with all its AAD, and then all its text in one call. */
#ifndef LEA_CCM_H
#define LEA_CCM_H

#include <stdbool.h>

#include "modes/ctr.h"
#include "modes/status.h"

#define LEA_CCM_MIN_NONCE_SIZE ((size_t)7)
#define LEA_CCM_MAX_NONCE_SIZE ((size_t)13)
#define LEA_CCM_MAX_TAG_SIZE ((size_t)16)

/* What CCM must know before it can authenticate anything. */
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

/* The text's length must fit in what the nonce leaves of 15 bytes. */
static inline bool lea_ccm_text_fits(size_t text_size, size_t nonce_size)
{
    return nonce_size == LEA_CCM_MIN_NONCE_SIZE ||
           (uint64_t)text_size >> (8 * (15 - nonce_size)) == 0;
}

/* The caller has checked the sizes. */
void lea_ccm_start(struct lea_ccm *ccm, struct lea_ccm_sizes sizes, const uint8_t *nonce,
                   const uint8_t *aad, size_t aad_size);

/*
 * Either of these ends the message, with the sizes given at its start. `out` may overlap `in`, but
 * not `tag`. Text that isn't authentic is replaced by zeros.
 */
void lea_ccm_seal(struct lea_ccm *ccm, uint8_t *out, const uint8_t *in, uint8_t *tag);
enum lea_status lea_ccm_open(struct lea_ccm *ccm, uint8_t *out, const uint8_t *in,
                             const uint8_t *tag);

#endif
