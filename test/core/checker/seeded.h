/* Test data from a fixed seed, so that every run makes the same calls. */
#ifndef CHECKER_SEEDED_H
#define CHECKER_SEEDED_H

#include <stddef.h>

/* `size` is a multiple of 8. */
void seeded_fill(void *bytes, size_t size);

size_t seeded_below(size_t limit);

/* The numbers below `count`, shuffled. */
void seeded_order(size_t *numbers, size_t count);

#endif
