/* Key wrapping (SP 800-38F): KW, and KWP, which pads. */
#ifndef LEA_WRAP_H
#define LEA_WRAP_H

#include <stdbool.h>

#include "cipher/kernels.h"
#include "modes/status.h"

#define LEA_SEMIBLOCK_SIZE (LEA_BLOCK_SIZE / 2)
#define LEA_WRAP_MAX_TEXT_SIZE ((size_t)1 << 30)

struct lea_wrap {
    struct lea_key key; /* for both directions */
    const struct lea_backend *backend;
    bool pads;
};

/*
 * Returns the output size in bytes for wrapping or unwrapping `size` bytes, or 0 if `size` is not a
 * valid input length.
 */
size_t lea_wrap_output_size(bool pads, bool wrapping, size_t size);

/*
 * Wrap or unwrap a key. lea_wrap_output_size() must accept `size`, and `out` must have room for the
 * size that it returns. `out` may overlap `in`. `check` is the integrity check value (8 bytes for
 * KW, 4 for KWP), or NULL for the standard value. If the check fails, lea_unwrap_key() zeroes the
 * output and returns LEA_UNWRAP_FAILED.
 */
void lea_wrap_key(const struct lea_wrap *wrap, const uint8_t *check, uint8_t *out,
                  const uint8_t *in, size_t size);
enum lea_status lea_unwrap_key(const struct lea_wrap *wrap, const uint8_t *check, uint8_t *out,
                               size_t *written, const uint8_t *in, size_t size);

#endif
