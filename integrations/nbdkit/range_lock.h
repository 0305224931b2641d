/*
 * Serialises requests that share a sector, across all connections. A write to part of a sector
 * rewrites the whole sector, and a sector that is read during a write decrypts to noise.
 */
#ifndef LEA_RANGE_LOCK_H
#define LEA_RANGE_LOCK_H

#include <stdbool.h>
#include <stdint.h>

/* The caller sets `start`, `end` and `writing`, and keeps the structure until it unlocks. */
struct lea_range {
    uint64_t start, end; /* end is exclusive */
    bool writing;
    struct lea_range *earlier;
};

/*
 * Locks `range`. Waits for each earlier range that overlaps, unless both only read. Requests are
 * served in order, so none starves.
 */
void lea_range_lock(struct lea_range *range);
void lea_range_unlock(struct lea_range *range);

#endif
