/* Turns input that comes in pieces of any size into runs of whole blocks. */
#ifndef LEA_BACKLOG_H
#define LEA_BACKLOG_H

#include "modes/buffers.h"
#include "modes/status.h"

/* Input that is buffered but not yet processed. Between calls, it is less than two blocks. */
struct lea_backlog {
    uint8_t bytes[3 * LEA_BLOCK_SIZE];
    size_t size;
};

/* Processes the next whole blocks of a mode. `out` either equals `in` or doesn't overlap it. */
typedef void lea_block_consumer(void *mode, uint8_t *out, const uint8_t *in, size_t blocks);

/*
 * The receiver of the blocks. `reserve` is the number of bytes, at most one block, that must stay
 * in the backlog for the mode's final.
 */
struct lea_block_sink {
    lea_block_consumer *consume;
    void *mode;
    size_t reserve;
};

/* The part of lea_backlog_feed() for a backlog that isn't empty. It writes `ready` bytes. */
void lea_backlog_join(struct lea_backlog *backlog, lea_block_consumer *consume, void *mode,
                      uint8_t *out, size_t ready, const uint8_t *in, size_t size);

/*
 * Passes whole blocks from the backlog and then from `in` to `sink`, and buffers the rest, which
 * includes the sink's reserve. `out` has room for `capacity` bytes, and may overlap `in` in any
 * way. A failure changes nothing.
 */
static inline __attribute__((always_inline)) enum lea_status
lea_backlog_feed(struct lea_backlog *backlog, const struct lea_block_sink *sink, uint8_t *out,
                 size_t *written, size_t capacity, const uint8_t *in, size_t size)
{
    const size_t total = backlog->size + size;
    const size_t ready = lea_ready_size(total, sink->reserve);

    if (total < size || ready > capacity)
        return LEA_OUTPUT_TOO_SMALL;
    *written = ready;
    if (backlog->size != 0) {
        lea_backlog_join(backlog, sink->consume, sink->mode, out, ready, in, size);
        return LEA_OK;
    }
    if (ready != size) {
        backlog->size = size - ready;
        lea_copy_few(backlog->bytes, in + ready, size - ready);
    }
    if (ready != 0)
        sink->consume(sink->mode, out, lea_resolve_overlap(out, in, ready), ready / LEA_BLOCK_SIZE);
    return LEA_OK;
}

#endif
