/*
 * The copies of secrets that C can't name: in registers, and where the compiler spilled them.
 * They must go before each call returns, since the context may be freed on another thread.
 */
#ifndef LEA_RESIDUE_H
#define LEA_RESIDUE_H

#include <stddef.h>

/*
 * Zeroes the registers that compiled code may leave changed on return. It takes a few cycles.
 * On an architecture that residue.c doesn't know, it does nothing.
 */
void lea_clear_registers(void);

/* The same, and zeroes the stack that the caller's last call used. That call is to a LEA_SPILLS. */
void lea_clear_spills(void);

/* Marks a function that computes on secrets, so that its frame lies below its caller's. */
#define LEA_SPILLS __attribute__((noinline))

/* memcpy, without the C library's: that one may use registers which compiled code never clears. */
void lea_copy_secret(void *to, const void *from, size_t size);

#endif
