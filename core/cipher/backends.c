/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* The table of back ends, and the choice among them. */
#include "cipher/backends.h"

#ifdef LEA_ARCH_X86_64
#include "cpu/cpu_x86.h"

LEA_DECLARE_SERIAL_KERNELS(scalar);
LEA_DECLARE_PARALLEL_KERNELS(avx512);
LEA_DECLARE_PARALLEL_KERNELS(avx2);
LEA_DECLARE_PARALLEL_KERNELS(sse2);
#elif defined(LEA_ARCH_AARCH64) || defined(LEA_ARCH_ARM)
#include "cpu/cpu_arm.h"

LEA_DECLARE_SERIAL_KERNELS(scalar);
LEA_DECLARE_PARALLEL_KERNELS(sve2);
LEA_DECLARE_PARALLEL_KERNELS(neon);
#elif defined(LEA_ARCH_I386)
#include "cpu/cpu_x86.h"
#elif defined(LEA_ARCH_VECTOR)
#include "cpu/cpu_vector.h"
#endif

const struct lea_backend lea_backends[] = {
#ifdef LEA_ARCH_X86_64
    LEA_BACKEND(avx512, scalar, LEA_X86_AVX512),
    LEA_BACKEND(avx2, scalar, LEA_X86_AVX2),
    LEA_BACKEND(sse2, scalar, LEA_X86_SSE2),
#elif defined(LEA_ARCH_AARCH64) || defined(LEA_ARCH_ARM)
#ifdef LEA_WITH_SVE2
    LEA_BACKEND(sve2, scalar, LEA_ARM_NEON | LEA_ARM_SVE | LEA_ARM_SVE2),
#endif
    LEA_BACKEND(neon, scalar, LEA_ARM_NEON),
#elif defined(LEA_ARCH_I386)
    LEA_NAMED_BACKEND("vector", vector256, portable, LEA_X86_AVX2),
    LEA_NAMED_BACKEND("vector", vector128, portable, LEA_X86_SSE2),
#elif defined(LEA_ARCH_VECTOR)
#ifdef __riscv
    LEA_NAMED_BACKEND("vector", vector256, portable, LEA_HAS_WIDE_VECTORS),
#endif
    LEA_NAMED_BACKEND("vector", vector128, portable, LEA_HAS_VECTORS),
#endif
    LEA_BACKEND(portable, portable, 0),
};
const size_t lea_backend_count = sizeof lea_backends / sizeof lea_backends[0];

const struct lea_backend *lea_select_backend(lea_features features)
{
    size_t row = 0;

    while (row + 1 < lea_backend_count && (lea_backends[row].needs & ~features) != 0)
        row++;
    return &lea_backends[row];
}
