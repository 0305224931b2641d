/* The memory that a kernel is given. Sanitizers can't see into assembly, but page tables can. */
#ifndef CHECKER_BUFFERS_H
#define CHECKER_BUFFERS_H

#include <stddef.h>
#include <stdint.h>

#define BUFFER_CAPACITY ((size_t)12 << 10)

enum buffer {
    KEY,
    INPUT,
    OUTPUT,
    STATE,
    TABLE, /* of lanes */
    STACK,
    BUFFER_COUNT
};

enum placement {
    BEFORE_FENCE, /* an unreadable page follows the last byte */
    AFTER_FENCE,  /* or precedes the first */
    MISALIGNED,   /* as far off a vector's boundary as the type allows, and differently each time */
    PLACEMENT_COUNT
};

/* Moves a buffer, and paints it and its margins. The size is a multiple of 16. */
uint8_t *place_buffer(enum buffer buffer, size_t size, enum placement placement);

/* Paints it again where it is. */
uint8_t *repaint_buffer(enum buffer buffer);

/* Fails if the paint on either side of it has changed. */
void check_margins(enum buffer buffer);

/* Fails with "`complaint` NAME" unless it holds these bytes. */
void check_contents(enum buffer buffer, const void *expected, const char *complaint);

/* Fails for a page fault at this address, naming the buffer beside it. */
_Noreturn void fail_access(uintptr_t address);

#endif
