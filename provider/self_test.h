/* Known-answer tests of the kernels that the provider has chosen. */
#ifndef LEA_SELF_TEST_H
#define LEA_SELF_TEST_H

#include "cipher/kernels.h"

/* NULL if every answer is right, or else the name of the first test that failed. */
const char *lea_find_wrong_answer(const struct lea_backend *backend, const struct lea_ghash *ghash);

#endif
