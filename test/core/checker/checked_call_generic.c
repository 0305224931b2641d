/* For an architecture without assembly, where the compiler answers for the calling convention. */
#include "checked_call.h"

typedef void widest_kernel(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

void checked_call(const struct call *call, struct scratch_registers *left)
{
    const uintptr_t *a = call->arguments;

    ((widest_kernel *)call->kernel)(a[0], a[1], a[2], a[3], a[4], a[5]);
    left->count = 0;
}
