/* ECB and CBC (SP 800-38A), with or without the padding of PKCS #7. */
#ifndef LEA_BLOCK_MODE_H
#define LEA_BLOCK_MODE_H

#include <stdbool.h>

#include "cipher/kernels.h"
#include "modes/backlog.h"

struct lea_block_mode {
    struct lea_key key;
    uint8_t chain[LEA_BLOCK_SIZE]; /* CBC's IV, then the latest block of ciphertext */
    struct lea_backlog backlog;
    const struct lea_backend *backend;
    bool chained;
    bool encrypting;
};

/* Sets the key, for both encryption and decryption. */
void lea_block_mode_set_key(struct lea_block_mode *mode, const struct lea_backend *backend,
                            const uint8_t *key, size_t size);

/* Begins a message: in CBC mode with `iv`, or in ECB mode if `iv` is NULL. */
static inline void lea_block_mode_start(struct lea_block_mode *mode, bool encrypting,
                                        const uint8_t *iv)
{
    mode->encrypting = encrypting;
    mode->chained = iv != NULL;
    mode->backlog.size = 0;
    if (iv != NULL)
        memcpy(mode->chain, iv, LEA_BLOCK_SIZE);
}

/*
 * In the functions below, `out` has room for `capacity` bytes and may overlap `in`. A failure
 * changes nothing.
 */

/* Processes the next `size` bytes. Decryption with padding keeps the last block for the final. */
enum lea_status lea_block_mode_update(struct lea_block_mode *mode, bool padded, uint8_t *out,
                                      size_t *written, size_t capacity, const uint8_t *in,
                                      size_t size);

/*
 * Ends the message, adding or removing any padding. Writes at most one block. `*written` must be 0.
 */
enum lea_status lea_block_mode_final(struct lea_block_mode *mode, bool padded, uint8_t *out,
                                     size_t *written, size_t capacity);

/* Encrypts or decrypts `size` bytes of whole blocks, without padding or using the backlog. */
enum lea_status lea_block_mode_crypt(struct lea_block_mode *mode, uint8_t *out, const uint8_t *in,
                                     size_t size);

#endif
