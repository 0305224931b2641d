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

/* How much wrapping or unwrapping that many bytes writes, or 0 if it takes no such input. */
size_t lea_wrap_output_size(bool pads, bool wrapping, size_t size);

/*
 * `size` is one that lea_wrap_output_size takes, and `out` has that room. It may overlap `in`.
 * `check` is the integrity check value, of 8 bytes or of 4 with padding, or NULL for the
 * standard's. A key that isn't authentic is replaced by zeros.
 */
void lea_wrap_key(const struct lea_wrap *wrap, const uint8_t *check, uint8_t *out,
                  const uint8_t *in, size_t size);
enum lea_status lea_unwrap_key(const struct lea_wrap *wrap, const uint8_t *check, uint8_t *out,
                               size_t *written, const uint8_t *in, size_t size);

#endif
