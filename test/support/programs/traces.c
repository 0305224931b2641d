/* The heap's traces. A call's are in traces_posix.c or traces_windows.c. */
#include "traces.h"

#include <inttypes.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <string.h>

#include "protocol.h"

#define HEAP_GRAIN ((size_t)16)

static _Alignas(HEAP_GRAIN) uint8_t heap[128 * KIB * KIB];
static size_t heap_start;
static size_t heap_end;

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

void write_words(const volatile void *memory, size_t size)
{
    const volatile __attribute__((may_alias)) uint32_t *words = memory;

    (void)putchar(' ');
    for (size_t at = 0; at < size / sizeof *words; at++)
        if (words[at] != 0)
            (void)printf("%08" PRIx32, words[at]);
}

void write_heap(void)
{
    write_words(heap + heap_start, heap_end - heap_start);
}

void forget_the_heap(void)
{
    heap_start = heap_end;
}
