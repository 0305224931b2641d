/* The `vector` back end on SSE2, RISC-V's V, POWER9's VSX or the z13's vector facility. */
#define VECTOR_BITS 128
#define KERNEL(name) lea_vector128_##name

#include "cipher/vector_kernels.h"
