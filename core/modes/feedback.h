/* CFB, CFB8 and OFB (SP 800-38A), which feed the cipher's own output or the ciphertext back in. */
#ifndef LEA_FEEDBACK_H
#define LEA_FEEDBACK_H

#include <stdbool.h>

#include "cipher/kernels.h"

/* `block` and `offset` mean what OpenSSL's `updated-iv` and `num` do, and are the whole state. */
struct lea_feedback {
    struct lea_key key;
    /*
     * The cipher's next input. Within a block of CFB or OFB, it is that block's keystream, of which
     * CFB has replaced the first `offset` bytes with ciphertext.
     */
    uint8_t block[LEA_BLOCK_SIZE];
    size_t offset; /* below 16 */
    const struct lea_backend *backend;
};

/* These take any piece of the message. `out` may overlap `in`. */
void lea_cfb_crypt(struct lea_feedback *mode, bool encrypting, uint8_t *out, const uint8_t *in,
                   size_t size);
void lea_cfb8_crypt(struct lea_feedback *mode, bool encrypting, uint8_t *out, const uint8_t *in,
                    size_t size);
void lea_ofb_crypt(struct lea_feedback *mode, uint8_t *out, const uint8_t *in, size_t size);

#endif
