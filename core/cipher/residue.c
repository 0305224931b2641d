#include "cipher/residue.h"

#include "cipher/bytes.h"

/* Repeats an instruction in the assembler, with \r standing for each item of a list. */
#define FOR_EACH(list, instruction) ".irp r," list "\n" instruction "\n.endr\n"
#define LOW_NUMBERS "0,1,2,3,4,5,6,7"
#define MIDDLE_NUMBERS "8,9,10,11,12,13,14,15"
#define HIGH_NUMBERS "16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"

/*
 * These are the registers that any call may change, so as long as this remains a call of its own,
 * the compiler needs no list of them. noipa keeps GCC from looking inside, even across files.
 */
#if __has_attribute(noipa)
__attribute__((noipa))
#else
__attribute__((noinline))
#endif
void lea_clear_registers(void)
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
#elif defined(__aarch64__)
    /* Code that uses v8 to v15 restores their low halves, and doing so clears the rest. */
    __asm__ volatile(FOR_EACH(LOW_NUMBERS "," HIGH_NUMBERS, "movi v\\r\\().2d, #0"));
    __asm__ volatile(FOR_EACH(LOW_NUMBERS "," MIDDLE_NUMBERS ",16,17", "mov x\\r, #0"));
#if defined(__linux__) && !defined(__ANDROID__) /* other systems reserve it */
    __asm__ volatile("mov x18, #0");
#endif
#elif defined(__arm__)
    __asm__ volatile(FOR_EACH("r0,r1,r2,r3,r12", "mov \\r, #0"));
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
#endif
}

__attribute__((noinline)) void lea_clear_stack(size_t size)
{
    uint8_t below[LEA_SPILL_SIZE];

    /* Given the size, GCC would use a string instruction that is slower than the library. */
    __asm__("" : "+r"(size));
    lea_wipe(below + sizeof below - size, size);
    lea_clear_registers();
}

void lea_copy_secret(void *to, const void *from, size_t size)
{
    const size_t step = 16;
    uint8_t *out = to;
    const uint8_t *in = from;
    size_t done = 0;

    /* The empty assembly keeps the compiler from turning either loop back into a call. */
    for (; size - done >= step; done += step) {
        memcpy(out + done, in + done, step);
        __asm__ volatile("" : : : "memory");
    }
    for (; done < size; done++) {
        out[done] = in[done];
        __asm__ volatile("" : : : "memory");
    }
    lea_clear_registers();
}
