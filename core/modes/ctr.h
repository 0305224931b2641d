/* CTR (SP 800-38A), with the whole block as a big-endian counter. */
#ifndef LEA_CTR_H
#define LEA_CTR_H

#include "cipher/bytes.h"
#include "cipher/kernels.h"

struct lea_ctr {
    struct lea_key key;
    uint8_t counter[LEA_BLOCK_SIZE];   /* for the next block of keystream */
    uint8_t keystream[LEA_BLOCK_SIZE]; /* the current block, if `offset` isn't 0 */
    size_t offset;                     /* how many bytes of `keystream` are used */
    const struct lea_backend *backend;
};

void lea_ctr_set_key(struct lea_ctr *ctr, const struct lea_backend *backend, const uint8_t *key,
                     size_t size);

/*
 * Discards any unused keystream, and sets the counter. If `counter` is NULL, continues with the
 * next block.
 */
static inline void lea_ctr_start(struct lea_ctr *ctr, const uint8_t *counter)
{
    ctr->offset = 0;
    if (counter != NULL)
        memcpy(ctr->counter, counter, LEA_BLOCK_SIZE);
}

/* Resumes at byte `offset`, below 16, of the block that comes before the counter. */
void lea_ctr_resume(struct lea_ctr *ctr, size_t offset);

/* Encrypts or decrypts the next `size` bytes of the message. `out` may overlap `in`. */
void lea_ctr_crypt(struct lea_ctr *ctr, uint8_t *out, const uint8_t *in, size_t size);

#endif
