/* SIV (RFC 5297). For each message: start, add any AAD, and pass all the text in one call. */
#ifndef LEA_SIV_H
#define LEA_SIV_H

#include "modes/cmac.h"
#include "modes/status.h"

#define LEA_SIV_TAG_SIZE LEA_BLOCK_SIZE
#define LEA_SIV_MAX_AAD_PIECES 126

/* SIV clears bit 31 of the counter, so the low 32 bits never overflow in a text up to this size. */
#define LEA_SIV_MAX_TEXT_SIZE (UINT64_C(1) << 35)

struct lea_siv {
    struct lea_cmac_key mac;
    struct lea_key ctr_key;
    uint8_t first_sum[LEA_BLOCK_SIZE]; /* S2V's D, before any AAD */
    uint8_t sum[LEA_BLOCK_SIZE];
    size_t aad_pieces;
};

/* Sets both keys. `key` is the MAC key followed by the CTR key, `size` bytes in all. */
void lea_siv_set_key(struct lea_siv *siv, const struct lea_backend *backend, const uint8_t *key,
                     size_t size);

void lea_siv_start(struct lea_siv *siv);

/*
 * Authenticates `aad` as a separate component (an S2V string), even if it is empty. If you use a
 * nonce, pass it in the last call.
 */
enum lea_status lea_siv_add_aad(struct lea_siv *siv, const uint8_t *aad, size_t size);

/*
 * Encrypt or decrypt the whole text. `out` may overlap `in`. `out` must not overlap `tag`. If the
 * tag is wrong, lea_siv_open() zeroes the output and returns LEA_TAG_MISMATCH.
 */
enum lea_status lea_siv_seal(const struct lea_siv *siv, uint8_t *out, const uint8_t *in,
                             size_t size, uint8_t tag[LEA_SIV_TAG_SIZE]);
enum lea_status lea_siv_open(const struct lea_siv *siv, uint8_t *out, const uint8_t *in,
                             size_t size, const uint8_t tag[LEA_SIV_TAG_SIZE]);

#endif
