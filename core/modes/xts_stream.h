/*
 * XTS over a stream of any length, whose result doesn't depend on how the stream is cut up.
 * Users store this format, so it never changes:
 *
 * - The stream is cut into data units of 16 MiB. Unit i is XTS under the tweak IV + i, where the
 *   IV is a 128-bit little-endian number.
 * - If only 1 to 15 bytes follow a boundary, the last unit starts 16 bytes earlier, and the one
 *   before it is that much shorter.
 * - An empty stream stays empty, and one of 1 to 15 bytes is an error.
 */
#ifndef LEA_XTS_STREAM_H
#define LEA_XTS_STREAM_H

#include "modes/backlog.h"
#include "modes/xts.h"

/* A position in a stream. The keys are kept apart, in a struct lea_xts. */
struct lea_xts_stream {
    uint8_t next_iv[LEA_BLOCK_SIZE]; /* of the unit after the current one */
    uint8_t tweak[LEA_BLOCK_SIZE];   /* of the current unit's next block */
    size_t unit_left;                /* in bytes; 0 before the first unit */
    struct lea_backlog backlog;
    bool encrypting;
    bool ended;
};

/*
 * Like lea_xts_check_key(), but also refuses a key whose second half is zeros. `openssl enc` makes
 * such a key when it is given only half the digits.
 */
enum lea_status lea_xts_stream_check_key(const uint8_t *key, size_t size);

void lea_xts_stream_start(struct lea_xts_stream *stream, bool encrypting,
                          const uint8_t iv[LEA_BLOCK_SIZE]);

/*
 * In the functions below, `out` has room for `capacity` bytes and may overlap `in`. A failure
 * changes nothing.
 */

/* Processes the next `size` bytes. Buffers the last 16 to 31 bytes, for ciphertext stealing. */
enum lea_status lea_xts_stream_update(struct lea_xts_stream *stream, const struct lea_xts *xts,
                                      uint8_t *out, size_t *written, size_t capacity,
                                      const uint8_t *in, size_t size);

/* Processes and writes the buffered bytes, and ends the stream. */
enum lea_status lea_xts_stream_final(struct lea_xts_stream *stream, const struct lea_xts *xts,
                                     uint8_t *out, size_t *written, size_t capacity);

#endif
