/* CBC with ciphertext stealing (the addendum to SP 800-38A). */
#ifndef LEA_CTS_H
#define LEA_CTS_H

#include "modes/block_mode.h"

/* The variants differ only in when the last two blocks of ciphertext change places. */
enum lea_cts_variant {
    LEA_CTS_CS1, /* never */
    LEA_CTS_CS2, /* if the message ends in a partial block */
    LEA_CTS_CS3, /* always */
};

/*
 * Encrypts or decrypts a whole message of at least one block. Call lea_block_mode_start() on `cbc`
 * first. `out` may overlap `in`.
 */
enum lea_status lea_cts_crypt(struct lea_block_mode *cbc, enum lea_cts_variant variant,
                              uint8_t *out, const uint8_t *in, size_t size);

#endif
