#include "vector_registers.h"

#include "cipher/registers.h"

LEA_OPAQUE_CALL void clear_vector_registers(void)
{
    lea_zero_registers();
}

void save_vector_registers(uint64_t words[VECTOR_REGISTER_WORDS])
{
#if defined(__AVX__)
    __asm__ volatile(FOR_EACH(LOW_NUMBERS, "vmovdqu %%ymm\\r, 32*\\r(%0)")::"r"(words) : "memory");
#elif defined(__VX__)
    __asm__ volatile("vstm %%v0, %%v15, 0(%0)\nvstm %%v16, %%v31, 256(%0)" ::"a"(words) : "memory");
#elif defined(__POWER9_VECTOR__)
    __asm__ volatile(FOR_EACH(LOW_NUMBERS "," MIDDLE_NUMBERS "," HIGH_NUMBERS,
                              "stxv \\r, 32*\\r(%0)\nstxv 32+\\r, 32*\\r+16(%0)")::"b"(words)
                     : "memory");
#elif defined(__riscv_vector)
    __asm__ volatile(FOR_EACH("0,8,16,24", "vs8r.v v\\r, (%0)\naddi %0, %0, 1024")
                     : "+r"(words)::"memory");
#else
    (void)words;
#endif
}
