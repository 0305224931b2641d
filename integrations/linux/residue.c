/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/*
 * In place of the core's residue.c. Compiled code has only general registers here. The vector
 * registers hold a user's values, and x18 the shadow call stack, so those must be left alone.
 */
#include "cipher/residue.h"

#include <linux/string.h>

noinline void lea_clear_registers(void)
{
#ifdef CONFIG_X86_64
    asm volatile(".irp r,eax,ecx,edx,esi,edi,r8d,r9d,r10d,r11d\n"
                 "xor %%\\r, %%\\r\n"
                 ".endr" ::
                     : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc");
#else
    asm volatile(".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17\n"
                 "mov x\\r, #0\n"
                 ".endr" ::
                     : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",
                       "x12", "x13", "x14", "x15", "x16", "x17");
#endif
}

noinline void lea_clear_stack(size_t size)
{
    u8 below[LEA_SPILL_SIZE];

    memzero_explicit(below + sizeof below - size, size);
    lea_clear_registers();
}
