/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* The features of 32-bit and 64-bit Arm processors. */
#ifndef LEA_CPU_ARM_H
#define LEA_CPU_ARM_H

#include "cpu/cpu.h"

/* The values match the bits of OPENSSL_armcap. */
enum {
    LEA_ARM_NEON = 1 << 0,
    LEA_ARM_PMULL = 1 << 5, /* 64-bit polynomial multiplication, used only on AArch64 */
    LEA_ARM_SVE = 1 << 13,
    LEA_ARM_SVE2 = 1 << 14, /* without SVE, it may be usable only in streaming mode */
};

#endif
