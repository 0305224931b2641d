/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
#include "simd.h"

#include <asm/cpufeature.h>
#include <linux/cache.h>
#include <linux/init.h>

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

static lea_features __init allowed_features(void)
{
    if (!boot_cpu_has(X86_FEATURE_AVX2) ||
        !cpu_has_xfeatures(XFEATURE_MASK_SSE | XFEATURE_MASK_YMM, NULL))
        return LEA_X86_SSE2;
    if (!boot_cpu_has(X86_FEATURE_AVX512F) || !boot_cpu_has(X86_FEATURE_AVX512VL) ||
        !boot_cpu_has(X86_FEATURE_AVX512BW) || !cpu_has_xfeatures(XFEATURE_MASK_AVX512, NULL))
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
