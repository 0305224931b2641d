/*
 * Zeroes the registers that any call may change. Which of them exist, and can hold a secret,
 * depends on the instructions that the including file is compiled for.
 */
#ifndef LEA_REGISTERS_H
#define LEA_REGISTERS_H

/* Repeats an instruction in the assembler, with \r standing for each item of a list. */
#define FOR_EACH(list, instruction) ".irp r," list "\n" instruction "\n.endr\n"
#define LOW_NUMBERS "0,1,2,3,4,5,6,7"
#define MIDDLE_NUMBERS "8,9,10,11,12,13,14,15"
#define HIGH_NUMBERS "16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"

/*
 * Marks the function that calls lea_zero_registers(). It must remain a call of its own, so that its
 * caller keeps nothing in those registers. noipa keeps GCC from looking inside, even across files.
 */
#if __has_attribute(noipa)
#define LEA_OPAQUE_CALL __attribute__((noipa))
#else
#define LEA_OPAQUE_CALL __attribute__((noinline))
#endif

/*
 * The function itself may keep something from its entry to its return: a saved register, or the
 * stack protector's address. This tells the compiler where it can't.
 */
#define CLOBBER(...) __asm__ volatile("" : : : __VA_ARGS__)

/* This must be the whole body of an LEA_OPAQUE_CALL function. */
static inline __attribute__((always_inline)) void lea_zero_registers(void)
{
#if defined(_WIN64) && defined(__x86_64__)
    /* Here rsi, rdi and the low 128 bits of vectors 6 to 15 are the caller's. */
#ifdef __AVX512F__
    __asm__ volatile(FOR_EACH(HIGH_NUMBERS, "vpxord %zmm\\r, %zmm\\r, %zmm\\r"));
#endif
#ifdef __AVX__
    __asm__ volatile("vzeroupper");
#endif
    __asm__ volatile(FOR_EACH("0,1,2,3,4,5", "pxor %xmm\\r, %xmm\\r"));
    __asm__ volatile(FOR_EACH("eax,ecx,edx,r8d,r9d,r10d,r11d", "xor %\\r, %\\r"));
    CLOBBER("rax", "rcx", "rdx", "r8", "r9", "r10", "r11");
#elif defined(__x86_64__)
#ifdef __AVX512F__
    __asm__ volatile(FOR_EACH(HIGH_NUMBERS, "vpxord %zmm\\r, %zmm\\r, %zmm\\r"));
#endif
#ifdef __AVX__
    __asm__ volatile("vzeroall");
#else
    __asm__ volatile(FOR_EACH(LOW_NUMBERS "," MIDDLE_NUMBERS, "pxor %xmm\\r, %xmm\\r"));
#endif
    __asm__ volatile(FOR_EACH("eax,ecx,edx,esi,edi,r8d,r9d,r10d,r11d", "xor %\\r, %\\r"));
    CLOBBER("rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11");
#elif defined(__i386__)
#ifdef __AVX__
    __asm__ volatile("vzeroall");
#elif defined(__SSE__)
    __asm__ volatile(FOR_EACH(LOW_NUMBERS, "xorps %xmm\\r, %xmm\\r"));
#endif
    __asm__ volatile(FOR_EACH("eax,ecx,edx", "xor %\\r, %\\r"));
    CLOBBER("eax", "ecx", "edx");
#elif defined(__aarch64__)
    /* Code that uses v8 to v15 restores their low halves, and doing so clears the rest. */
    __asm__ volatile(FOR_EACH(LOW_NUMBERS "," HIGH_NUMBERS, "movi v\\r\\().2d, #0"));
    __asm__ volatile(FOR_EACH(LOW_NUMBERS "," MIDDLE_NUMBERS ",16,17", "mov x\\r, #0"));
    CLOBBER("x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
            "x14", "x15", "x16", "x17");
#if defined(__linux__) && !defined(__ANDROID__) /* other systems reserve it */
    __asm__ volatile("mov x18, #0");
#endif
#elif defined(__arm__)
    __asm__ volatile(FOR_EACH("r0,r1,r2,r3,r12", "mov \\r, #0"));
    CLOBBER("r0", "r1", "r2", "r3", "r12");
#ifdef __ARM_FP
    __asm__ volatile(FOR_EACH(LOW_NUMBERS, "vmov d\\r, r0, r0"));
#endif
#ifdef __ARM_NEON /* Otherwise the core may lack these, and only the kernels use them. */
    __asm__ volatile(FOR_EACH(MIDDLE_NUMBERS, "vmov.i32 q\\r, #0"));
#endif
#elif defined(__s390x__)
#ifdef __VX__ /* f0 to f15 are the first halves of v0 to v15. */
    __asm__ volatile(FOR_EACH(LOW_NUMBERS "," HIGH_NUMBERS, "vzero %v\\r"));
    __asm__ volatile(FOR_EACH(MIDDLE_NUMBERS, "vleig %v\\r, 0, 1"));
#else
    __asm__ volatile(FOR_EACH(LOW_NUMBERS, "lzdr %f\\r"));
#endif
    __asm__ volatile(FOR_EACH("0,1,2,3,4,5", "lghi %r\\r, 0"));
    CLOBBER("r0", "r1", "r2", "r3", "r4", "r5", "f0", "f1", "f2", "f3", "f4", "f5", "f6", "f7");
#elif defined(__powerpc64__)
#ifdef __VSX__
    /* f0 to f31 are the first halves of vs0 to vs31, and v0 to v31 are vs32 to vs63. */
    __asm__ volatile(FOR_EACH(LOW_NUMBERS ",8,9,10,11,12,13", "xxlxor \\r, \\r, \\r"));
    __asm__ volatile(FOR_EACH("14,15," HIGH_NUMBERS, "xxpermdi \\r, \\r, 0, 0"));
    __asm__ volatile(FOR_EACH(LOW_NUMBERS "," MIDDLE_NUMBERS ",16,17,18,19", "vspltisw \\r, 0"));
#endif
    __asm__ volatile(FOR_EACH("0,3,4,5,6,7,8,9,10,11,12", "li \\r, 0"));
    CLOBBER("r0", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12");
#elif defined(__riscv)
#ifdef __riscv_vector /* Each instruction clears eight whole registers. */
    __asm__ volatile("vsetvli t0, zero, e8, m8, ta, ma\n" FOR_EACH("0,8,16,24", "vmv.v.i v\\r, 0"));
#endif
    __asm__ volatile(FOR_EACH(LOW_NUMBERS, "li a\\r, 0"));
    __asm__ volatile(FOR_EACH("0,1,2,3,4,5,6", "li t\\r, 0"));
    CLOBBER("a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "t0", "t1", "t2", "t3", "t4", "t5",
            "t6");
#endif
}

#endif
