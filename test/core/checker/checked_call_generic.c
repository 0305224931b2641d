/*
 * For an architecture without assembly, where the compiler answers for the calling convention. The
 * kernel still runs on the checker's stack, and what it leaves in the vector registers is reported.
 */
#include "checked_call.h"

#include <ucontext.h>

#include "report.h"
#include "vector_registers.h"

#define STACK_BYTES 8192 /* at least so much lies below a call's stack_top */

typedef void widest_kernel(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static struct call current;
static bool has_vectors;
static uint64_t vectors[VECTOR_REGISTER_WORDS];

static void make_call(void)
{
    const uintptr_t *a = current.arguments;

    if (has_vectors)
        clear_vector_registers();
    ((widest_kernel *)current.kernel)(a[0], a[1], a[2], a[3], a[4], a[5]);
    if (has_vectors)
        save_vector_registers(vectors);
}

void checked_call(const struct call *call, struct scratch_registers *left)
{
    static ucontext_t caller;
    static ucontext_t callee;

    /* Every call starts with the same registers, so that it saves the same values on the stack. */
    if (callee.uc_link == NULL && getcontext(&callee) != 0)
        fail("can't get a context");
    current = *call;
    has_vectors = (lea_probe_cpu(NULL) & VECTOR_REGISTER_FEATURE) != 0;
    callee.uc_link = &caller;
    callee.uc_stack = (stack_t){.ss_sp = call->stack_top - STACK_BYTES, .ss_size = STACK_BYTES};
    makecontext(&callee, make_call, 0);
    if (swapcontext(&caller, &callee) != 0)
        fail("can't change stacks");

    *left = (struct scratch_registers){.count = 1, .names = {"a vector register"}};
    for (size_t i = 0; i < VECTOR_REGISTER_WORDS; i++)
        left->values[0] = left->values[0] * 31 + vectors[i];
}
