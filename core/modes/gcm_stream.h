/*
 * GCM as one stream: the ciphertext and then the 16-byte tag, under a 12-byte IV and with no AAD.
 * Users store this format, so it never changes.
 */
#ifndef LEA_GCM_STREAM_H
#define LEA_GCM_STREAM_H

#include "modes/backlog.h"
#include "modes/gcm.h"

struct lea_gcm_stream {
    struct lea_gcm gcm; /* set its key with lea_gcm_set_key */
    struct lea_backlog backlog;
    bool encrypting;
};

void lea_gcm_stream_start(struct lea_gcm_stream *stream, bool encrypting,
                          const uint8_t iv[LEA_GCM_USUAL_IV_SIZE]);

/* In the functions below, `out` has room for `capacity` bytes and may overlap `in`. */

/*
 * Processes the next `size` bytes. Decryption buffers the last 16 bytes, which may be the tag, and
 * up to 15 bytes before them.
 */
enum lea_status lea_gcm_stream_update(struct lea_gcm_stream *stream, uint8_t *out, size_t *written,
                                      size_t capacity, const uint8_t *in, size_t size);

/*
 * Ends the stream. Encryption writes the tag. Decryption verifies the tag and writes the last bytes
 * of text. The stream stays open only if the result is LEA_OUTPUT_TOO_SMALL.
 */
enum lea_status lea_gcm_stream_final(struct lea_gcm_stream *stream, uint8_t *out, size_t *written,
                                     size_t capacity);

#endif
