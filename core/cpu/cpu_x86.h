/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/*
 * Derives x86 features from CPUID values. This is separate from the probing, so that tests can
 * simulate any processor.
 */
#ifndef LEA_CPU_X86_H
#define LEA_CPU_X86_H

#include "cpu/cpu.h"

enum {
    LEA_X86_SSE2 = 1 << 0,
    LEA_X86_AVX2 = 1 << 1,
    LEA_X86_PCLMUL = 1 << 2, /* with SSSE3, for the byte swap */
    LEA_X86_VPCLMUL = 1 << 3,
    LEA_X86_AVX512 = 1 << 4, /* F, VL and BW */
};

/* What the probe reads. `leaf1` and `leaf7` match the first two words of OPENSSL_ia32cap. */
struct lea_x86_cpu {
    uint64_t leaf1; /* CPUID leaf 1, ECX:EDX */
    uint64_t leaf7; /* CPUID leaf 7, ECX:EBX; 0 on a processor without it */
    uint64_t xcr0;  /* XGETBV; 0 unless leaf 1 has OSXSAVE */
};

/*
 * Returns the usable features of `cpu`, with no side effects. `ia32cap` is the value of
 * OPENSSL_ia32cap, or NULL. It can remove features, but never add them.
 */
lea_features lea_x86_features(const struct lea_x86_cpu *cpu, const char *ia32cap);

#endif
