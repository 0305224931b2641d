/* Which cases each kernel of a row is put through. */
#ifndef CHECKER_CASES_H
#define CHECKER_CASES_H

#include "cipher/kernels.h"

enum coverage {
    EVERY_CASE,
    FEW_CASES /* a seeded sample */
};

/* These print a line for each kernel that passes, and end the run at the first that doesn't. */
void check_backend(const struct lea_backend *row, enum coverage coverage);
void check_ghash(const struct lea_ghash *row, enum coverage coverage);

#endif
