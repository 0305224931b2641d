/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/*
 * Wipes the copies of secrets that C code can't address: those in registers, and those that the
 * compiler spilled to the stack. Wipe them before each call returns to the application, because the
 * context may be freed on another thread.
 */
#ifndef LEA_RESIDUE_H
#define LEA_RESIDUE_H

#include <stddef.h>

/*
 * Zeroes the caller-saved registers, in a few cycles. Does nothing on an architecture that
 * registers.h doesn't support.
 */
void lea_clear_registers(void);

/* In bytes, more stack than any LEA_SPILLS function uses, including the functions it calls. */
#if !defined(__OPTIMIZE__)
#define LEA_SPILL_SIZE 4096
#elif defined(__i386__) || defined(__powerpc64__) || defined(__riscv) || defined(__s390x__)
#define LEA_SPILL_SIZE 1024
#else
#define LEA_SPILL_SIZE 640
#endif

/*
 * Zeroes the registers, and `size` bytes (at most LEA_SPILL_SIZE) of stack below the caller's
 * frame. The function must take an argument: on 32-bit Arm, GCC probes the stack by storing r0
 * there, and without an argument r0 could hold a secret.
 */
void lea_clear_stack(size_t size);

/* Wipes the dead stack and the registers. Call it straight after a LEA_SPILLS function. */
static inline void lea_clear_spills(void)
{
    lea_clear_stack(LEA_SPILL_SIZE);
}

/*
 * Marks a function that computes on secrets. The function is never inlined, so its frame lies below
 * its caller's, where lea_clear_spills() can wipe it. The attribute is spelt __noinline__ because
 * Linux defines `noinline` as a macro.
 */
#define LEA_SPILLS __attribute__((__noinline__))

/*
 * Copies like memcpy(). The C library's memcpy() may leave the secret in registers that compiled
 * code never clears.
 */
void lea_copy_secret(void *to, const void *from, size_t size);

#endif
