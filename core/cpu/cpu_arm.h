/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* The features of 32-bit and 64-bit Arm processors. */
#ifndef LEA_CPU_ARM_H
#define LEA_CPU_ARM_H

#include "cpu/cpu.h"

/* These are their bits in OPENSSL_armcap too. */
enum {
    LEA_ARM_NEON = 1 << 0,
    LEA_ARM_PMULL = 1 << 5, /* of 64 bits, which only AArch64's kernels use */
};

#endif
