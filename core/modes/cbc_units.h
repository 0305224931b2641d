/* CBC on data units of one size, each with its own IV, as on a disk. */
#ifndef LEA_CBC_UNITS_H
#define LEA_CBC_UNITS_H

#include "modes/block_mode.h"

/*
 * `mode` gives the key and the direction. `unit_size` is one or more whole blocks, and `ivs` has a
 * block for each of the `units`. `out` may overlap `in`.
 */
void lea_cbc_crypt_units(const struct lea_block_mode *mode, const uint8_t *ivs, size_t unit_size,
                         uint8_t *out, const uint8_t *in, size_t units);

#endif
