/* The registers of the `vector` back end. Call these only if the processor has the feature. */
#ifndef CHECKER_VECTOR_REGISTERS_H
#define CHECKER_VECTOR_REGISTERS_H

#include <stdint.h>

#ifdef __i386__
#include "cpu/cpu_x86.h"
#define VECTOR_REGISTER_FEATURE LEA_X86_AVX2
#else
#include "cpu/cpu_vector.h"
#define VECTOR_REGISTER_FEATURE LEA_HAS_VECTORS
#endif

#define VECTOR_REGISTER_WORDS 512 /* enough for 32 registers of 1,024 bits */

void clear_vector_registers(void);

/* Stores them all. Without a `vector` back end, does nothing. */
void save_vector_registers(uint64_t words[VECTOR_REGISTER_WORDS]);

#endif
