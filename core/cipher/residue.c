#include "cipher/residue.h"

#include "cipher/bytes.h"
#include "cipher/registers.h"

LEA_OPAQUE_CALL void lea_clear_registers(void)
{
    lea_zero_registers();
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
        lea_copy_block(out + done, in + done);
        __asm__ volatile("" : : : "memory");
    }
    for (; done < size; done++) {
        out[done] = in[done];
        __asm__ volatile("" : : : "memory");
    }
    lea_clear_registers();
}
