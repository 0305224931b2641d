/* x86-64's conventions. trampoline.asm only loads and stores registers: the rules are here. */
#include "checked_call.h"

#include <cpuid.h>
#include <string.h>

#include "cpu/cpu_x86.h"
#include "report.h"
#include "seeded.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define DIRECTION_FLAG 0x400
#define MXCSR_CONTROL 0xffc0
#define UPPER_HALVES_IN_USE 4 /* of XGETBV with ECX = 1 */

/* clang-format off */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };
/* clang-format on */
static const char *const general_names[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                            "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};
static const char *const mask_names[] = {"k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7"};

#ifdef _WIN64
#define FIRST_PRESERVED_VECTOR 6           /* from there to xmm15, the low 128 bits */
#define STACK_ARGUMENT_SLOTS MAX_ARGUMENTS /* even those in registers have one */
static const int argument_registers[] = {RCX, RDX, R8, R9};
static const int preserved_registers[] = {RSP, RBX, RBP, RSI, RDI, R12, R13, R14, R15};
static const int free_registers[] = {RAX, RCX, RDX, R8, R9, R10, R11};
#else
#define FIRST_PRESERVED_VECTOR 16
#define STACK_ARGUMENT_SLOTS 0
static const int argument_registers[] = {RDI, RSI, RDX, RCX, R8, R9};
static const int preserved_registers[] = {RSP, RBX, RBP, R12, R13, R14, R15};
static const int free_registers[] = {RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11};
#endif

/* All of these are shared with trampoline.asm. */
struct registers {
    uint64_t vectors[32][8];
    uint64_t masks[8];
    uint64_t general[16];
    uint64_t flags;
    uint32_t mxcsr;
    uint32_t in_use;
};
_Static_assert(sizeof(struct registers) == 2256, "trampoline.asm has the same layout");

extern struct registers registers_before, registers_after;
extern any_kernel *trampoline_target;
extern uint32_t vector_bytes, reads_in_use;
__attribute__((sysv_abi)) void trampoline(void);
void only_vzeroupper(void);

static uint64_t general_poison[16];

static void enter(const struct call *call)
{
    uintptr_t *slots = (uintptr_t *)call->stack_top - STACK_ARGUMENT_SLOTS;

    for (size_t i = 0; i < COUNT(general_poison); i++)
        registers_before.general[i] = general_poison[i];
    for (size_t i = 0; i < call->argument_count && i < MAX_ARGUMENTS; i++) {
        if (i < COUNT(argument_registers))
            registers_before.general[argument_registers[i]] = call->arguments[i];
        else
            slots[i] = call->arguments[i];
    }
    registers_before.general[RSP] = (uintptr_t)slots;
    trampoline_target = call->kernel;
    trampoline();
}

static void set_up(uint8_t *stack_top)
{
    lea_features features = lea_probe_cpu(NULL);
    unsigned eax = 0;
    unsigned unused = 0;

    seeded_fill(&registers_before, sizeof registers_before);
    seeded_fill(general_poison, sizeof general_poison);
    vector_bytes = features & LEA_X86_AVX512 ? 64 : features & LEA_X86_AVX2 ? 32 : 16;

    /* A processor may call the upper halves in use when they aren't, so try it before trusting. */
    if (vector_bytes > 16 && __get_cpuid_count(13, 1, &eax, &unused, &unused, &unused) && eax & 4) {
        reads_in_use = 1;
        enter(&(struct call){.kernel = only_vzeroupper, .stack_top = stack_top});
        reads_in_use = !(registers_after.in_use & UPPER_HALVES_IN_USE);
    }
}

/* Each 128 bits are either untouched or zero, since VZEROUPPER clears only part of a register. */
static void check_vectors_cleared(void)
{
    size_t words = vector_bytes / 8;

    for (size_t i = 0; i < (vector_bytes == 64 ? 32 : 16); i++) {
        const uint64_t *before = registers_before.vectors[i];
        const uint64_t *after = registers_after.vectors[i];

        for (size_t at = 0; at < words; at += 2)
            if ((after[at] | after[at + 1]) != 0 &&
                (after[at] != before[at] || after[at + 1] != before[at + 1]))
                fail("left data in vector register %zu, from byte %zu", i, 8 * at);
    }
}

/*
 * SSE code leaves all the upper halves alone. Any other code must end with none in use. If it has
 * zeroed all sixteen some other way, only the processor can tell, and AMD's then count them unused.
 */
static void check_vzeroupper(void)
{
    size_t untouched = 0;
    uint64_t remains = reads_in_use ? registers_after.in_use & UPPER_HALVES_IN_USE : 0;

    for (size_t i = 0; i < 16; i++) {
        untouched += registers_after.vectors[i][2] == registers_before.vectors[i][2];
        remains |= registers_after.vectors[i][2];
    }
    if (untouched != 16 && remains != 0)
        fail("returned without vzeroupper");
}

static void note(struct scratch_registers *left, const char *name, uint64_t value)
{
    left->names[left->count] = name;
    left->values[left->count++] = value;
}

void checked_call(const struct call *call, struct scratch_registers *left)
{
    if (vector_bytes == 0)
        set_up(call->stack_top);
    enter(call);

    for (size_t i = 0; i < COUNT(preserved_registers); i++) {
        int number = preserved_registers[i];

        if (registers_after.general[number] != registers_before.general[number])
            fail("did not preserve %s", general_names[number]);
    }
    for (size_t i = FIRST_PRESERVED_VECTOR; i < 16; i++)
        if (memcmp(registers_after.vectors[i], registers_before.vectors[i], 16) != 0)
            fail("did not preserve xmm%zu", i);
    if (registers_after.flags & DIRECTION_FLAG)
        fail("left the direction flag set");
    if ((registers_after.mxcsr ^ registers_before.mxcsr) & MXCSR_CONTROL)
        fail("did not preserve mxcsr");
    if (call->is_assembly)
        check_vectors_cleared();
    if (call->is_assembly && vector_bytes > 16)
        check_vzeroupper();

    left->count = 0;
    for (size_t i = 0; i < COUNT(free_registers); i++)
        note(left, general_names[free_registers[i]], registers_after.general[free_registers[i]]);
    for (size_t i = 0; vector_bytes == 64 && i < COUNT(mask_names); i++)
        note(left, mask_names[i], registers_after.masks[i]);
}
