#undef _FORTIFY_SOURCE /* this file defines memcpy */
#include "traces.h"

#include <openssl/crypto.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "lea/residue.h"
#include "protocol.h"

#define KIB ((size_t)1024)
#define HEAP_GRAIN ((size_t)16)
#define EXPORTED __attribute__((visibility("default")))

static _Alignas(4096) uint8_t stack[192 * KIB];
static _Alignas(64) uint8_t signal_stack[64 * KIB];
static _Alignas(HEAP_GRAIN) uint8_t heap[128 * KIB * KIB];
static size_t heap_start;
static size_t heap_end;

static volatile uint8_t copied[256 * KIB];
static size_t copied_size;
static bool tracing;
static void (*traced_call)(void);

/* A block's size is in the grain before it. */
static void *allocate(size_t size, const char *file, int line)
{
    const size_t total = (size / HEAP_GRAIN + 2) * HEAP_GRAIN;
    uint8_t *start = heap + heap_end;

    (void)file, (void)line;
    if (total > sizeof heap - heap_end)
        die("the heap is used up");
    heap_end += total;
    memcpy(start, &size, sizeof size);
    return start + HEAP_GRAIN;
}

static void *reallocate(void *old, size_t size, const char *file, int line)
{
    void *block = allocate(size, file, line);
    size_t old_size = 0;

    if (old == NULL)
        return block;
    memcpy(&old_size, (uint8_t *)old - HEAP_GRAIN, sizeof old_size);
    return memcpy(block, old, old_size < size ? old_size : size);
}

static void release(void *block, const char *file, int line)
{
    (void)block, (void)file, (void)line;
}

void keep_the_heap(void)
{
    if (!CRYPTO_set_mem_functions(allocate, reallocate, release))
        die("too late to replace the allocator");
}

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

static void write_words(const volatile uint8_t *bytes, size_t size)
{
    (void)putchar(' ');
    for (size_t at = 0; at < size; at += 4) {
        const unsigned long word = (unsigned long)bytes[at] << 24 |
                                   (unsigned long)bytes[at + 1] << 16 |
                                   (unsigned long)bytes[at + 2] << 8 | bytes[at + 3];

        if (word != 0)
            (void)printf("%08lx", word);
    }
}

void write_call_traces(void)
{
    write_words(stack, sizeof stack);
    write_words(signal_stack, sizeof signal_stack);
    write_words(copied, copied_size);
}

void write_heap(void)
{
    write_words(heap + heap_start, heap_end - heap_start);
}

void forget_the_heap(void)
{
    heap_start = heap_end;
}
