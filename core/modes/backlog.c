#include "modes/backlog.h"

/*
 * Held bytes are joined to the input that follows, up to this size. On their own they would cost a
 * pass for one block, and leave the rest of a 4 KiB piece a block short of whole vectors. This is
 * one of the widest vectors' groups; copying more measures slower.
 */
#define HEAD_SIZE (16 * LEA_BLOCK_SIZE)

/* For input that fits in the backlog: all of it is read before anything is written. */
static void feed_little(struct lea_backlog *backlog, const struct lea_block_sink *sink,
                        uint8_t *out, size_t ready, const uint8_t *in, size_t size)
{
    if (size != 0)
        memcpy(backlog->bytes + backlog->size, in, size);
    backlog->size += size;
    if (ready == 0)
        return;
    sink->consume(sink->mode, out, backlog->bytes, ready / LEA_BLOCK_SIZE);
    backlog->size -= ready;
    memmove(backlog->bytes, backlog->bytes + ready, backlog->size);
}

/* The backlog and the start of `in`, `size` bytes in all. Joined in `out`, plaintext would show. */
static void feed_head(const struct lea_backlog *backlog, const struct lea_block_sink *sink,
                      uint8_t *out, const uint8_t *in, size_t size)
{
    _Alignas(64) uint8_t head[HEAD_SIZE];

    memcpy(head, backlog->bytes, backlog->size);
    memcpy(head + backlog->size, in, size - backlog->size);
    sink->consume(sink->mode, out, head, size / LEA_BLOCK_SIZE);
    lea_wipe(head, size);
}

/* For input that doesn't fit in the backlog, when the `ready` bytes include all that is held. */
static void feed_much(struct lea_backlog *backlog, const struct lea_block_sink *sink, uint8_t *out,
                      size_t ready, const uint8_t *in, size_t size)
{
    const size_t held = backlog->size;
    const size_t taken = ready - held;
    uint8_t rest[2 * LEA_BLOCK_SIZE];

    memcpy(rest, in + taken, size - taken);
    if (lea_overlap(out, ready, in, taken)) {
        /* The output runs `held` bytes ahead, over unread input. So line the text up first. */
        if (out + held != in)
            memmove(out + held, in, taken);
        memcpy(out, backlog->bytes, held);
        sink->consume(sink->mode, out, out, ready / LEA_BLOCK_SIZE);
    } else {
        const size_t head = lea_min(ready, HEAD_SIZE);

        feed_head(backlog, sink, out, in, head);
        if (head != ready)
            sink->consume(sink->mode, out + head, in + (head - held),
                          (ready - head) / LEA_BLOCK_SIZE);
    }
    backlog->size = size - taken;
    memcpy(backlog->bytes, rest, backlog->size);
    lea_wipe(rest, sizeof rest);
}

void lea_backlog_join(struct lea_backlog *backlog, lea_block_consumer *consume, void *mode,
                      uint8_t *out, size_t ready, const uint8_t *in, size_t size)
{
    const struct lea_block_sink sink = {.consume = consume, .mode = mode};

    if (backlog->size + size <= sizeof backlog->bytes)
        feed_little(backlog, &sink, out, ready, in, size);
    else
        feed_much(backlog, &sink, out, ready, in, size);
}
