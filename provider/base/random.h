/* Random bytes, straight from the operating system, so that fork() has no state to copy. */
#ifndef LEA_RANDOM_H
#define LEA_RANDOM_H

#include <stddef.h>
#include <stdint.h>

#include "lea/reasons.h"

/* Writes `size` random bytes, at most 256. Returns LEA_R_NONE or LEA_R_NO_RANDOMNESS. */
enum lea_reason lea_random_bytes(uint8_t *out, size_t size);

#endif
