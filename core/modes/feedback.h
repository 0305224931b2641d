/* CFB, CFB8 and OFB (SP 800-38A), which feed the cipher's own output or the ciphertext back in. */
#ifndef LEA_FEEDBACK_H
#define LEA_FEEDBACK_H

#include <stdbool.h>

#include "cipher/kernels.h"

/*
 * `block` and `offset` are OpenSSL's `updated-iv` and `num`. No other field changes with the text.
 */
struct lea_feedback {
    struct lea_key key;
    /*
     * Between blocks, the cipher's next input. Partway through a block of CFB or OFB, that block's
     * keystream. CFB replaces the first `offset` bytes of the keystream with ciphertext.
     */
    uint8_t block[LEA_BLOCK_SIZE];
    size_t offset; /* below 16 */
    const struct lea_backend *backend;
};

/* Each encrypts or decrypts the next `size` bytes of the message. `out` may overlap `in`. */
void lea_cfb_crypt(struct lea_feedback *mode, bool encrypting, uint8_t *out, const uint8_t *in,
                   size_t size);
void lea_cfb8_crypt(struct lea_feedback *mode, bool encrypting, uint8_t *out, const uint8_t *in,
                    size_t size);
void lea_ofb_crypt(struct lea_feedback *mode, uint8_t *out, const uint8_t *in, size_t size);

#endif
