/* CBC on data units of one size, each with its own IV, as on a disk. */
#ifndef LEA_CBC_UNITS_H
#define LEA_CBC_UNITS_H

#include "modes/block_mode.h"

/*
 * Encrypts or decrypts `units` data units of `unit_size` bytes, a non-zero multiple of 16. `mode`
 * supplies the key and the direction, and `ivs` one IV for each unit. `out` may overlap `in`.
 */
void lea_cbc_crypt_units(const struct lea_block_mode *mode, const uint8_t *ivs, size_t unit_size,
                         uint8_t *out, const uint8_t *in, size_t units);

#endif
