/* Collects all that a call leaves behind, for a test to search. No part knows the architecture. */
#ifndef LEA_TEST_TRACES_H
#define LEA_TEST_TRACES_H

#include <stddef.h>

#define KIB ((size_t)1024)

/* From here on, libcrypto's memory is never reused. It comes before any other use of libcrypto. */
void keep_the_heap(void);

/* Makes the call on a new thread with a blank stack, and then saves that thread's registers. */
void call_traced(void (*call)(void));

/*
 * These write a space, then the aligned 32-bit words that aren't zero, as numbers in hex.
 *
 * write_call_traces does so three times, for the last call: its stack, its registers, and all that
 * it passed through memcpy or memmove, which on some processors keep it in registers of their own.
 */
void write_words(const volatile void *memory, size_t size);
void write_call_traces(void);

/* All that libcrypto has allocated since forget_the_heap, whether freed or not. */
void write_heap(void);
void forget_the_heap(void);

#endif
