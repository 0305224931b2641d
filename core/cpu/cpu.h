/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* What the processor, the operating system and the user together allow the kernels to use. */
#ifndef LEA_CPU_H
#define LEA_CPU_H

#include <stdint.h>

/* A set of the architecture's LEA_X86_... bits. */
typedef uint32_t lea_features;

/* The environment variable with which OpenSSL narrows the features here, or NULL if none does. */
extern const char *const lea_capability_variable;

/* Probes this processor. `capabilities` is that variable's value, or NULL when it is unset. */
lea_features lea_probe_cpu(const char *capabilities);

/*
 * Reads a hexadecimal ("0x"), octal ("0") or decimal number, up to the first character that isn't
 * one of its digits. No digits give 0, and too many wrap, as in OpenSSL.
 */
uint64_t lea_parse_number(const char *text);

#endif
