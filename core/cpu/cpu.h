/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/*
 * Finds the CPU features that kernels may use: those that the processor has, the operating system
 * supports and the user has not switched off.
 */
#ifndef LEA_CPU_H
#define LEA_CPU_H

#include <stdint.h>

/* A bit mask of LEA_X86_..., LEA_ARM_... or LEA_HAS_... features. */
typedef uint32_t lea_features;

/*
 * The name of OpenSSL's environment variable for switching off CPU features, such as
 * OPENSSL_ia32cap. NULL if this architecture has none.
 */
extern const char *const lea_capability_variable;

/*
 * Returns this processor's usable features. `capabilities` is the value of lea_capability_variable,
 * or NULL if the variable is not set.
 */
lea_features lea_probe_cpu(const char *capabilities);

/*
 * Returns the hexadecimal ("0x"), octal ("0") or decimal number at the start of `text`. Stops at
 * the first character that is not a digit. As in OpenSSL, returns 0 if there are no digits, and
 * wraps on overflow.
 */
uint64_t lea_parse_number(const char *text);

#endif
