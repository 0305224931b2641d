/* The `vector` back end on AVX2, or on RISC-V's V with registers of at least 256 bits. */
#define VECTOR_BITS 256
#define KERNEL(name) lea_vector256_##name

#include "cipher/vector_kernels.h"
