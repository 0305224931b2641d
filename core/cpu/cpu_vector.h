/* The features that matter on RISC-V, POWER and s390x. */
#ifndef LEA_CPU_VECTOR_H
#define LEA_CPU_VECTOR_H

#include "cpu/cpu.h"

enum {
    LEA_HAS_VECTORS = 1 << 0,      /* RISC-V's V, POWER9's VSX, or the z13's vector facility */
    LEA_HAS_WIDE_VECTORS = 1 << 1, /* RISC-V's V, with registers of at least 256 bits */
};

#ifdef __riscv
/* Returns the size of a vector register. Only a processor with V may call this. */
static inline unsigned long lea_riscv_vector_bytes(void)
{
    unsigned long bytes = 0;

    __asm__ volatile("csrr %0, 0xc22" : "=r"(bytes)); /* vlenb, whose name needs V enabled */
    return bytes;
}
#endif

#endif
