/* A call's traces on Windows, where a program can't stand in for the memcpy of a DLL. */
#include "traces.h"

#include <windows.h>

#include "cipher/bytes.h"
#include "cipher/residue.h"
#include "protocol.h"

/* The far end of a thread's stack is the call's. The near end receives the registers. */
#define CALL_BYTES (64 * KIB)
#define GAP_BYTES (32 * KIB)

static _Alignas(uint32_t) uint8_t stack[CALL_BYTES + GAP_BYTES];
static const volatile uint8_t *stack_bottom;
static void (*traced_call)(void);

/* To deliver an exception, the system stores the registers on the stack. */
static LONG WINAPI skip_instruction(EXCEPTION_POINTERS *exception)
{
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_ILLEGAL_INSTRUCTION)
        return EXCEPTION_CONTINUE_SEARCH;
    for (size_t i = 0; i < sizeof stack; i++)
        stack[i] = stack_bottom[i];
    exception->ContextRecord->Rip += 2;
    return EXCEPTION_CONTINUE_EXECUTION;
}

static __attribute__((noinline)) void blank_the_stack(void)
{
    uint8_t below[sizeof stack];

    lea_wipe(below, sizeof below);
    __asm__ volatile("lea %1, %0" : "=r"(stack_bottom) : "m"(below));
}

static __attribute__((noinline)) void call_further_down(void)
{
    uint8_t gap[GAP_BYTES];

    lea_clear_registers();
    traced_call();
    __asm__ volatile("" : : "r"(gap) : "memory");
}

static DWORD WINAPI run_thread(void *unused)
{
    (void)unused;
    blank_the_stack();
    call_further_down();
    __asm__ volatile("ud2" : : : "memory");
    return 0;
}

void call_traced(void (*call)(void))
{
    traced_call = call;

    void *handler = AddVectoredExceptionHandler(1, skip_instruction);
    HANDLE thread = CreateThread(NULL, 0, run_thread, NULL, 0, NULL);

    if (handler == NULL || thread == NULL ||
        WaitForSingleObject(thread, INFINITE) != WAIT_OBJECT_0 || !CloseHandle(thread) ||
        !RemoveVectoredExceptionHandler(handler))
        die("can't run a thread");
}

void write_call_traces(void)
{
    write_words(stack, CALL_BYTES);
    write_words(stack + CALL_BYTES, GAP_BYTES);
    write_words(NULL, 0);
}
