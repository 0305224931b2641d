#undef _FORTIFY_SOURCE /* this file defines memcpy */
#include "traces.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "cipher/residue.h"
#include "protocol.h"

#define EXPORTED __attribute__((visibility("default")))

static _Alignas(4096) uint8_t stack[192 * KIB];
static _Alignas(64) uint8_t signal_stack[64 * KIB];

static _Alignas(uint32_t) volatile uint8_t copied[256 * KIB];
static size_t copied_size;
static bool tracing;
static void (*traced_call)(void);

/* Volatile, or the compiler would make these loops into calls to this very function. */
static void *move(void *to, const void *from, size_t size)
{
    volatile uint8_t *out = to;
    const volatile uint8_t *in = from;

    if (tracing) {
        if (size > sizeof copied - copied_size)
            die("a call copied too much");
        for (size_t i = 0; i < size; i++)
            copied[copied_size + i] = in[i];
        copied_size += (size + 3) / 4 * 4;
    }
    for (size_t i = 0; i < size; i++) {
        const size_t at = (uintptr_t)to < (uintptr_t)from ? i : size - 1 - i;

        out[at] = in[at];
    }
    return to;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved */
EXPORTED void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    return move(to, from, size);
}

EXPORTED void *memmove(void *to, const void *from, size_t size)
{
    return move(to, from, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* What a fortified build calls instead, where it knows the room. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__memcpy_chk(void *to, const void *from, size_t size, size_t room);
EXPORTED void *__memcpy_chk(void *to, const void *from, size_t size, size_t room)
{
    if (size > room)
        die("a copy overflows its buffer");
    return move(to, from, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* To deliver a signal, the system stores every register on the signal stack. */
static void ignore(int signal_number)
{
    (void)signal_number;
}

/* The gap keeps the call's frames clear of what the thread does afterwards. */
static __attribute__((noinline)) void call_further_down(void)
{
    uint8_t gap[16 * KIB];

    lea_clear_registers(); /* a thread inherits them from one that has just read the key */
    traced_call();
    __asm__ volatile("" : : "r"(gap) : "memory");
}

static void *run_thread(void *unused)
{
    const stack_t alternate = {.ss_sp = signal_stack, .ss_size = sizeof signal_stack};

    if (sigaltstack(&alternate, NULL) != 0)
        die("can't set the signal stack");
    tracing = true;
    call_further_down();
    tracing = false;
    if (raise(SIGUSR1) != 0)
        die("can't raise a signal");
    return unused;
}

void call_traced(void (*call)(void))
{
    const struct sigaction action = {.sa_handler = ignore, .sa_flags = SA_ONSTACK};
    pthread_attr_t attributes;
    pthread_t thread;

    memset(stack, 0, sizeof stack);
    memset(signal_stack, 0, sizeof signal_stack);
    while (copied_size != 0)
        copied[--copied_size] = 0;
    traced_call = call;
    if (sigaction(SIGUSR1, &action, NULL) != 0 || pthread_attr_init(&attributes) != 0 ||
        pthread_attr_setstack(&attributes, stack, sizeof stack) != 0 ||
        pthread_create(&thread, &attributes, run_thread, NULL) != 0 ||
        pthread_join(thread, NULL) != 0 || pthread_attr_destroy(&attributes) != 0)
        die("can't run a thread");
}

void write_call_traces(void)
{
    write_words(stack, sizeof stack);
    write_words(signal_stack, sizeof signal_stack);
    write_words(copied, copied_size);
}
