/* CTR (SP 800-38A), with the whole block as a big-endian counter. */
#ifndef LEA_CTR_H
#define LEA_CTR_H

#include "cipher/kernels.h"

struct lea_ctr {
    struct lea_key key;
    uint8_t counter[LEA_BLOCK_SIZE];   /* of the first block that hasn't been begun */
    uint8_t keystream[LEA_BLOCK_SIZE]; /* of the block before it, while `offset` isn't 0 */
    size_t offset;                     /* how far the text reaches into that block */
    const struct lea_backend *backend;
};

void lea_ctr_set_key(struct lea_ctr *ctr, const struct lea_backend *backend, const uint8_t *key,
                     size_t size);

/* Drops any partial block, and goes on from `counter`, or from the next block if that is NULL. */
void lea_ctr_start(struct lea_ctr *ctr, const uint8_t *counter);

/* Goes on as if `offset` bytes (under 16) of the block before the counter had been used. */
void lea_ctr_resume(struct lea_ctr *ctr, size_t offset);

/* Encrypts or decrypts any piece of the message. `out` may overlap `in`. */
void lea_ctr_crypt(struct lea_ctr *ctr, uint8_t *out, const uint8_t *in, size_t size);

#endif
