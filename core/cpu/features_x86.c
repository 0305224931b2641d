/* From CPUID, XGETBV and OPENSSL_ia32cap to the features that the kernels may use. */
#include "cpu/cpu_x86.h"

#include <stdbool.h>
#include <stddef.h>

#include "cpu/cpu.h"

#define BIT(n) (UINT64_C(1) << (n))

#define LEAF1_FXSR BIT(24)
#define LEAF1_SSE2 BIT(26)
#define LEAF1_PCLMULQDQ BIT(33)
#define LEAF1_SSSE3 BIT(41)
#define LEAF1_OSXSAVE BIT(59)
#define LEAF1_AVX BIT(60)
#define LEAF7_AVX2 BIT(5)
#define LEAF7_AVX512_F_BW_VL (BIT(16) | BIT(30) | BIT(31))
#define LEAF7_VPCLMULQDQ BIT(42)
#define XCR0_YMM (BIT(1) | BIT(2))
#define XCR0_MASKS_AND_ZMM (BIT(5) | BIT(6) | BIT(7))

static bool has(uint64_t word, uint64_t bits)
{
    return (word & bits) == bits;
}

/* The bits that one word of the variable leaves on: "~N" clears those of N, "N" keeps only them. */
static uint64_t allowed_by(const char *word)
{
    return *word == '~' ? ~lea_parse_number(word + 1) : lea_parse_number(word);
}

/* The syntax is [~]A[:[~]B], and words after B are about features that no kernel uses. */
static struct lea_x86_cpu narrow(struct lea_x86_cpu cpu, const char *ia32cap)
{
    const char *colon = ia32cap;

    while (*colon != '\0' && *colon != ':')
        colon++;
    if (*ia32cap != ':')
        cpu.leaf1 &= allowed_by(ia32cap);
    /*
     * A missing or empty B clears leaf 7, though from 3.5 "::" keeps it. After a plain A, OpenSSL
     * never asks the processor, so there "~B" has nothing to take bits from.
     */
    if (*colon == '\0' || (colon[1] == '~' && *ia32cap != '~' && *ia32cap != ':'))
        cpu.leaf7 = 0;
    else
        cpu.leaf7 &= allowed_by(colon + 1);
    return cpu;
}

lea_features lea_x86_features(const struct lea_x86_cpu *cpu, const char *ia32cap)
{
    const struct lea_x86_cpu usable = ia32cap != NULL ? narrow(*cpu, ia32cap) : *cpu;

    /* Each feature builds on those before it, so that clearing one bit clears all above. */
    const bool sse2 = has(usable.leaf1, LEAF1_SSE2);
    const bool beyond_sse2 = sse2 && has(usable.leaf1, LEAF1_FXSR);
    const bool pclmul = beyond_sse2 && has(usable.leaf1, LEAF1_PCLMULQDQ | LEAF1_SSSE3);
    const bool avx2 = beyond_sse2 && has(usable.leaf1, LEAF1_OSXSAVE | LEAF1_AVX) &&
                      has(usable.xcr0, XCR0_YMM) && has(usable.leaf7, LEAF7_AVX2);
    const bool avx512 =
        avx2 && has(usable.xcr0, XCR0_MASKS_AND_ZMM) && has(usable.leaf7, LEAF7_AVX512_F_BW_VL);
    const bool vpclmul = pclmul && avx2 && has(usable.leaf7, LEAF7_VPCLMULQDQ);

    return (sse2 ? LEA_X86_SSE2 : 0U) | (pclmul ? LEA_X86_PCLMUL : 0U) |
           (avx2 ? LEA_X86_AVX2 : 0U) | (vpclmul ? LEA_X86_VPCLMUL : 0U) |
           (avx512 ? LEA_X86_AVX512 : 0U);
}
