/*
 * Usage: unwind_checker
 *
 * Steps through every assembly kernel that this processor can run. At each instruction, Windows's
 * own unwinder must find the caller, with all the registers that the caller had.
 */
#include <string.h>
#include <windows.h>

#include "checked_call.h"
#include "cipher/kernels.h"
#include "platform.h"
#include "report.h"

#define TRAP_FLAG 0x100
#define STACK_SIZE ((size_t)65536)
#define DEEPEST 2 /* a kernel and its subroutine */

static const char *kernel_name;
static uintptr_t kernel_start;
static CONTEXT caller; /* Rip is zero until the kernel is entered */
static size_t steps;

static void unwind_leaf(CONTEXT *context)
{
    context->Rip = *(const DWORD64 *)context->Rsp;
    context->Rsp += sizeof context->Rip;
}

static void unwind_frame(CONTEXT *context)
{
    DWORD64 base = 0;
    DWORD64 frame = 0;
    void *data = NULL;
    RUNTIME_FUNCTION *entry = RtlLookupFunctionEntry(context->Rip, &base, NULL);

    if (entry == NULL)
        unwind_leaf(context);
    else
        RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context->Rip, entry, context, &data, &frame,
                         NULL);
}

static void check_unwinding(const CONTEXT *now)
{
    CONTEXT found = *now;

    for (int depth = 0; depth < DEEPEST && found.Rip != caller.Rip; depth++)
        unwind_frame(&found);

    /* CONTEXT has rbx, rsp, rbp, rsi and rdi in a row, and likewise r12 to r15 and rip. */
    if (memcmp(&found.Rbx, &caller.Rbx, 5 * sizeof found.Rbx) != 0 ||
        memcmp(&found.R12, &caller.R12, 5 * sizeof found.R12) != 0 ||
        memcmp(&found.Xmm6, &caller.Xmm6, 10 * sizeof found.Xmm6) != 0)
        fail("%s unwinds wrongly at offset 0x%zx", kernel_name, (size_t)(now->Rip - kernel_start));
    steps++;
}

static LONG WINAPI on_step(EXCEPTION_POINTERS *exception)
{
    CONTEXT *now = exception->ContextRecord;

    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP)
        return EXCEPTION_CONTINUE_SEARCH;
    if (now->Rip == caller.Rip) {
        now->EFlags &= ~(DWORD)TRAP_FLAG;
        return EXCEPTION_CONTINUE_EXECUTION;
    }
    if (now->Rip == kernel_start) {
        caller = *now;
        unwind_leaf(&caller);
    }
    if (caller.Rip != 0)
        check_unwinding(now);
    now->EFlags |= TRAP_FLAG;
    return EXCEPTION_CONTINUE_EXECUTION;
}

/* All kernels but the one with lanes can take the same arguments, whatever they make of them. */
static void step_through(const char *row, const char *name, any_kernel *kernel, bool has_lanes)
{
    static _Alignas(16) uint8_t stack[STACK_SIZE];
    static uint8_t text[LEA_SECTOR_GRAIN_BLOCKS * LEA_BLOCK_SIZE];
    static uint8_t state[LEA_BLOCK_SIZE];
    static struct lea_key key;
    static uint8_t chains[LEA_SECTOR_GRAIN_BLOCKS][LEA_BLOCK_SIZE];
    static struct lea_lane lanes[LEA_SECTOR_GRAIN_BLOCKS];
    struct call call = {
        .kernel = kernel,
        .arguments = {(uintptr_t)&key, (uintptr_t)text, (uintptr_t)text, LEA_SECTOR_GRAIN_BLOCKS,
                      (uintptr_t)state, LEA_SECTOR_GRAIN_BLOCKS},
        .argument_count = MAX_ARGUMENTS,
        .stack_top = stack + STACK_SIZE,
    };
    struct scratch_registers left;

    _Static_assert(sizeof key >= sizeof(struct lea_ghash_key), "GHASH takes it for its own");
    if (has_lanes) {
        for (size_t i = 0; i < LEA_SECTOR_GRAIN_BLOCKS; i++) {
            uint8_t *block = text + i * LEA_BLOCK_SIZE;

            lanes[i] = (struct lea_lane){.in = block, .out = block, .chain = chains[i]};
        }
        call.arguments[1] = (uintptr_t)lanes;
        call.arguments[2] = 0;
        call.arguments[4] = LEA_BLOCK_SIZE;
    }
    lea_set_key(&key, state, sizeof state);
    checked_call(&call, &left); /* its first call sets it up, and needn't be stepped through */

    kernel_name = name;
    kernel_start = (uintptr_t)kernel;
    caller.Rip = 0;
    steps = 0;
    __asm__ volatile("pushfq; orq %0, (%%rsp); popfq" : : "i"(TRAP_FLAG) : "memory", "cc");
    checked_call(&call, &left);
    __asm__ volatile("" : : : "memory");
    print("ok %s %s: %zu cases\n", row, name, steps);
}

#define STEP_THROUGH(row, kernel)                                                                  \
    step_through((row)->name, #kernel, (any_kernel *)(row)->kernel,                                \
                 _Generic((row)->kernel, lea_lanes_kernel *                                        \
                          : true, default                                                          \
                          : false))

void checker_main(const char *argument)
{
    const lea_features features = lea_probe_cpu(NULL);

    if (*argument != '\0')
        fail("usage: unwind_checker");
    if (AddVectoredExceptionHandler(1, on_step) == NULL)
        fail("can't catch exceptions");
    for (const struct lea_backend *row = lea_backends; row->needs != 0; row++) {
        if ((row->needs & ~features) != 0)
            continue;
        STEP_THROUGH(row, encrypt_block);
        STEP_THROUGH(row, decrypt_block);
        STEP_THROUGH(row, cbc_encrypt);
        STEP_THROUGH(row, cbc_mac);
        STEP_THROUGH(row, ecb_encrypt);
        STEP_THROUGH(row, ecb_decrypt);
        STEP_THROUGH(row, ctr32);
        STEP_THROUGH(row, cbc_decrypt);
        STEP_THROUGH(row, xts_encrypt);
        STEP_THROUGH(row, xts_decrypt);
        STEP_THROUGH(row, xts_encrypt_sectors);
        STEP_THROUGH(row, xts_decrypt_sectors);
        STEP_THROUGH(row, cbc_encrypt_lanes);
    }
    for (const struct lea_ghash *row = lea_ghashes; row->needs != 0; row++) {
        if ((row->needs & ~features) != 0)
            continue;
        STEP_THROUGH(row, init);
        STEP_THROUGH(row, update);
    }
    pass();
}
