/* Random bytes, straight from the operating system: there is no state for a fork to duplicate. */
#ifndef LEA_RANDOM_H
#define LEA_RANDOM_H

#include <stddef.h>
#include <stdint.h>

#include "lea/reasons.h"

/* `size` is at most 256. */
enum lea_reason lea_random_bytes(uint8_t *out, size_t size);

#endif
