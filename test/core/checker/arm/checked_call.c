/* AAPCS64 and AAPCS. The trampolines only load and store registers: the rules are here. */
#include "checked_call.h"

#include <string.h>

#include "cpu/cpu_arm.h"
#include "report.h"
#include "seeded.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FLOATING_POINT_CONTROL 0x07ff9f00U /* FPCR's bits, and the same of FPSCR */

/* The link register has no place here: it takes the trampoline to the kernel and back. */
#ifdef __aarch64__
enum {
    ARGUMENT_REGISTERS = 8,
    FIRST_PRESERVED = 19,
    LAST_PRESERVED = 29,
    SP = 30
};
enum {
    VECTORS = 32,
    HALVES_PER_D_REGISTER = 2
};
static const char *const names[] = {"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",
                                    "x8",  "x9",  "x10", "x11", "x12", "x13", "x14", "x15",
                                    "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23",
                                    "x24", "x25", "x26", "x27", "x28", "x29", "sp"};
#else
enum {
    ARGUMENT_REGISTERS = 4,
    FIRST_PRESERVED = 4,
    LAST_PRESERVED = 11,
    SP = 13
};
enum {
    VECTORS = 16,
    HALVES_PER_D_REGISTER = 1
};
static const char *const names[] = {"r0", "r1", "r2", "r3",  "r4",  "r5",  "r6",
                                    "r7", "r8", "r9", "r10", "r11", "r12", "sp"};
#endif

/* All of these are shared with the trampolines. */
struct registers {
    uintptr_t general[SP + 1];
    uintptr_t control;
    _Alignas(16) uint64_t halves[2 * VECTORS];
};

extern struct registers registers_before, registers_after;
void trampoline(any_kernel *kernel, bool has_vectors);

static uintptr_t general_poison[SP + 1];

static void set_arguments(const struct call *call)
{
    const size_t count = call->argument_count;
    const size_t in_registers = count < ARGUMENT_REGISTERS ? count : ARGUMENT_REGISTERS;
    const size_t stacked_bytes = (count - in_registers) * sizeof(uintptr_t);
    uint8_t *stack = call->stack_top - (stacked_bytes + 7) / 8 * 8;

    memcpy(registers_before.general, general_poison, sizeof general_poison);
    memcpy(registers_before.general, call->arguments, in_registers * sizeof(uintptr_t));
    memcpy(stack, call->arguments + in_registers, stacked_bytes);
    registers_before.general[SP] = (uintptr_t)stack;
}

static void check_vectors(bool is_assembly)
{
    const uint64_t *before = registers_before.halves;
    const uint64_t *after = registers_after.halves;

    if ((registers_after.control ^ registers_before.control) & FLOATING_POINT_CONTROL)
        fail("did not preserve the floating-point controls");
    for (size_t d = 8; d <= 15; d++)
        if (after[d * HALVES_PER_D_REGISTER] != before[d * HALVES_PER_D_REGISTER])
            fail("did not preserve d%zu", d);
    for (size_t half = 0; is_assembly && half < COUNT(registers_after.halves); half++)
        if (after[half] != 0 && after[half] != before[half])
            fail("left data in vector register %zu, from byte %zu", half / 2, half % 2 * 8);
}

void checked_call(const struct call *call, struct scratch_registers *left)
{
    static bool is_set_up;
    static bool has_vectors;

    if (!is_set_up) {
        seeded_fill(&registers_before, sizeof registers_before);
        seeded_fill(general_poison, sizeof general_poison);
        has_vectors = lea_probe_cpu(NULL) & LEA_ARM_NEON;
        is_set_up = true;
    }
    set_arguments(call);
    trampoline(call->kernel, has_vectors);

    left->count = 0;
    for (size_t i = 0; i < COUNT(names); i++) {
        if (i == SP || (i >= FIRST_PRESERVED && i <= LAST_PRESERVED)) {
            if (registers_after.general[i] != registers_before.general[i])
                fail("did not preserve %s", names[i]);
        } else {
            left->names[left->count] = names[i];
            left->values[left->count++] = registers_after.general[i];
        }
    }
    if (has_vectors)
        check_vectors(call->is_assembly);
}
