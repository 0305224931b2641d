/* Known-answer tests of the kernels that the provider has chosen. */
#ifndef LEA_SELF_TEST_H
#define LEA_SELF_TEST_H

#include "cipher/kernels.h"

/* Runs the tests. Returns the name of the first one that fails, or NULL if all pass. */
const char *lea_find_wrong_answer(const struct lea_backend *backend, const struct lea_ghash *ghash);

#endif
