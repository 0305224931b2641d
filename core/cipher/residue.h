/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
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

/* More than the deepest LEA_SPILLS function takes, with those that it calls. */
#ifdef __OPTIMIZE__
#define LEA_SPILL_SIZE 640
#else
#define LEA_SPILL_SIZE 4096
#endif

/*
 * The same, and zeroes up to LEA_SPILL_SIZE bytes below the caller's frame. It needs an argument:
 * on 32-bit Arm, GCC probes the stack by storing r0 there, which would otherwise hold a secret.
 */
void lea_clear_stack(size_t size);

/* Clears all that the caller's last call left. That call is to a LEA_SPILLS. */
static inline void lea_clear_spills(void)
{
    lea_clear_stack(LEA_SPILL_SIZE);
}

/*
 * Marks a function that computes on secrets, so that its frame lies below its caller's. The
 * attribute has its long spelling because Linux defines the short one as a macro.
 */
#define LEA_SPILLS __attribute__((__noinline__))

/* memcpy, without the C library's: that one may use registers which compiled code never clears. */
void lea_copy_secret(void *to, const void *from, size_t size);

#endif
