#include "lea/residue.h"

#include "lea/bytes.h"

/* More than the deepest LEA_SPILLS function takes, with those that it calls. */
#ifdef __OPTIMIZE__
#define SPILL_SIZE 640
#else
#define SPILL_SIZE 4096
#endif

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
#if defined(__x86_64__) && !defined(_WIN64)
#ifdef __AVX512F__
    __asm__ volatile(FOR_EACH(HIGH_NUMBERS, "vpxord %zmm\\r, %zmm\\r, %zmm\\r"));
#endif
#ifdef __AVX__
    __asm__ volatile("vzeroall");
#else
    __asm__ volatile(FOR_EACH(LOW_NUMBERS "," MIDDLE_NUMBERS, "pxor %xmm\\r, %xmm\\r"));
#endif
    __asm__ volatile(FOR_EACH("eax,ecx,edx,esi,edi,r8d,r9d,r10d,r11d", "xor %\\r, %\\r"));
#endif
}

__attribute__((noinline)) void lea_clear_spills(void)
{
    uint8_t below[SPILL_SIZE];
    size_t size = sizeof below;

    /* Given the size, GCC would use a string instruction that is slower than the library. */
    __asm__("" : "+r"(size));
    lea_wipe(below, size);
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
