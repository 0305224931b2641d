/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
#include "simd.h"

#include <asm/cpufeature.h>
#include <linux/cache.h>
#include <linux/init.h>
#include <linux/string.h>

#if !defined(CONFIG_X86_64) && !(defined(CONFIG_ARM64) && defined(CONFIG_CPU_LITTLE_ENDIAN))
#error "lea.ko is for x86-64 and little-endian arm64"
#endif

#if defined(CONFIG_CFI) || defined(CONFIG_CFI_CLANG)
#error "lea.ko can't run under kCFI: its assembly has no type hashes"
#endif

const struct lea_backend *lea_fastest __ro_after_init;
const struct lea_backend *lea_portable __ro_after_init;

#ifdef CONFIG_X86_64
#include "cpu/cpu_x86.h"

/*
 * Whether 512-bit registers lower the clock for other work too. Linux's own AES then avoids them.
 */
static bool __init prefers_256_bits(void)
{
#ifdef X86_FEATURE_PREFER_YMM
    return boot_cpu_has(X86_FEATURE_PREFER_YMM);
#else
    /* The models to which later kernels give that flag: Skylake-X, Ice Lake and Tiger Lake. */
    static const u8 models[] = {0x55, 0x6a, 0x6c, 0x7d, 0x7e, 0x9d, 0x8c, 0x8d};

    return boot_cpu_data.x86_vendor == X86_VENDOR_INTEL && boot_cpu_data.x86 == 6 &&
           memchr(models, boot_cpu_data.x86_model, sizeof models) != NULL;
#endif
}

static lea_features __init allowed_features(void)
{
    if (!boot_cpu_has(X86_FEATURE_AVX2) ||
        !cpu_has_xfeatures(XFEATURE_MASK_SSE | XFEATURE_MASK_YMM, NULL))
        return LEA_X86_SSE2;
    if (!boot_cpu_has(X86_FEATURE_AVX512F) || !boot_cpu_has(X86_FEATURE_AVX512VL) ||
        !boot_cpu_has(X86_FEATURE_AVX512BW) || !cpu_has_xfeatures(XFEATURE_MASK_AVX512, NULL) ||
        prefers_256_bits())
        return LEA_X86_SSE2 | LEA_X86_AVX2;
    return LEA_X86_SSE2 | LEA_X86_AVX2 | LEA_X86_AVX512;
}
#else
#include "cpu/cpu_arm.h"

static lea_features __init allowed_features(void)
{
    return cpu_have_named_feature(ASIMD) ? LEA_ARM_NEON : 0;
}
#endif

void __init lea_choose_backends(void)
{
    lea_fastest = lea_select_backend(allowed_features());
    lea_portable = lea_select_backend(0);
}

/* Each back end needs one feature, and a CPU that has it has those of the slower ones too. */
void __init lea_choose_slower_backend(void)
{
    lea_fastest++;
}
