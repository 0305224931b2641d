/* The known-answer tests of lea-approved.so, made through the functions that OpenSSL calls. */
#ifndef LEA_APPROVED_TESTS_H
#define LEA_APPROVED_TESTS_H

#include "base/instance.h"

/*
 * Tests each cipher of the provider's edition in both directions, and its MAC at each key size.
 * Returns the name of the first that gives a wrong answer, or that has no known answer; or NULL.
 */
const char *lea_find_wrong_algorithm(struct lea_provider *provider);

#endif
