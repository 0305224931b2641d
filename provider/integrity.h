/* The integrity test of lea-approved.so. To change the algorithm, change integrity.c and lea-seal.
 */
#ifndef LEA_INTEGRITY_H
#define LEA_INTEGRITY_H

#include <stdbool.h>

#include "cipher/kernels.h"

/*
 * Returns whether the module's file ends with the LEA-128-CMAC of all that comes before. The key is
 * public, so this finds accidents, not tampering.
 */
bool lea_module_is_intact(const struct lea_backend *backend);

#endif
