/* A call that holds a kernel to its calling convention. There is one implementation for each. */
#ifndef CHECKER_CHECKED_CALL_H
#define CHECKER_CHECKED_CALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_ARGUMENTS 6
#define MAX_SCRATCH_REGISTERS 32

typedef void any_kernel(void);

struct call {
    any_kernel *kernel;
    uintptr_t arguments[MAX_ARGUMENTS];
    size_t argument_count;
    uint8_t *stack_top; /* aligned to 16; all from here up belongs to the caller */
    bool is_assembly;   /* C and its library leave vector registers as they please */
};

/* What a call left in the registers, other than vectors, that it was free to change. */
struct scratch_registers {
    size_t count;
    const char *names[MAX_SCRATCH_REGISTERS];
    uint64_t values[MAX_SCRATCH_REGISTERS];
};

/*
 * Runs the kernel on the given stack, and fails if it breaks the convention or, being
 * assembly, leaves anything but zero in a vector register that it changed.
 *
 * Every register that holds no argument is poisoned, the same way each time. Arguments are all
 * pointers or size_t, so none has an undefined upper half to rely on. What remains of that fault is
 * to read a register, or a part of one, that nothing has set: the poison makes the result wrong.
 */
void checked_call(const struct call *call, struct scratch_registers *left);

#endif
