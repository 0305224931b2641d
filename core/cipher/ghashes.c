/* The table of GHASH kernels, and the choice among them. */
#include "cipher/backends.h"

#ifdef LEA_ARCH_X86_64
#include "cpu/cpu_x86.h"

LEA_DECLARE_GHASH_KERNELS(vpclmul512);
LEA_DECLARE_GHASH_KERNELS(vpclmul256);
LEA_DECLARE_GHASH_KERNELS(pclmul);
#elif defined(LEA_ARCH_AARCH64) || defined(LEA_ARCH_ARM)
#include "cpu/cpu_arm.h"

LEA_DECLARE_GHASH_KERNELS(pmull);
LEA_DECLARE_GHASH_KERNELS(neon);
#endif

const struct lea_ghash lea_ghashes[] = {
#ifdef LEA_ARCH_X86_64
    LEA_GHASH("vpclmul", vpclmul512, LEA_X86_VPCLMUL | LEA_X86_AVX512),
    LEA_GHASH("vpclmul", vpclmul256, LEA_X86_VPCLMUL | LEA_X86_AVX2),
    LEA_GHASH("pclmul", pclmul, LEA_X86_PCLMUL),
#endif
#ifdef LEA_ARCH_AARCH64
    LEA_GHASH("pmull", pmull, LEA_ARM_PMULL | LEA_ARM_NEON),
#endif
#if defined(LEA_ARCH_AARCH64) || defined(LEA_ARCH_ARM)
    LEA_GHASH("neon", neon, LEA_ARM_NEON),
#endif
    LEA_GHASH("portable", portable, 0),
};
const size_t lea_ghash_count = sizeof lea_ghashes / sizeof lea_ghashes[0];

const struct lea_ghash *lea_select_ghash(lea_features features)
{
    size_t row = 0;

    while (row + 1 < lea_ghash_count && (lea_ghashes[row].needs & ~features) != 0)
        row++;
    return &lea_ghashes[row];
}
