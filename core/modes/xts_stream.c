#include "modes/xts_stream.h"

#include "cipher/constant_time.h"
#include "modes/buffers.h"

enum lea_status lea_xts_stream_check_key(const uint8_t *key, size_t size)
{
    if (lea_key_looks_padded(key, size))
        return LEA_XTS_ZERO_HALF;
    return lea_xts_check_key(key, size);
}

void lea_xts_stream_start(struct lea_xts_stream *stream, bool encrypting,
                          const uint8_t iv[LEA_BLOCK_SIZE])
{
    memcpy(stream->next_iv, iv, LEA_BLOCK_SIZE);
    stream->unit_left = 0;
    stream->backlog.size = 0;
    stream->encrypting = encrypting;
    stream->ended = false;
}

static void begin_unit(struct lea_xts_stream *stream, const struct lea_xts *xts)
{
    xts->backend->encrypt_block(&xts->tweak_key, stream->tweak, stream->next_iv);
    lea_xts_add_to_iv(stream->next_iv, stream->next_iv, 1);
    stream->unit_left = LEA_XTS_MAX_UNIT_SIZE;
}

struct keyed_stream {
    struct lea_xts_stream *stream;
    const struct lea_xts *xts;
};

static void crypt_blocks(void *keyed_stream, uint8_t *out, const uint8_t *in, size_t blocks)
{
    const struct keyed_stream *keyed = keyed_stream;
    struct lea_xts_stream *stream = keyed->stream;
    const size_t size = blocks * LEA_BLOCK_SIZE;

    for (size_t done = 0; done < size;) {
        if (stream->unit_left == 0)
            begin_unit(stream, keyed->xts);

        const size_t run = lea_min(size - done, stream->unit_left);

        lea_xts_crypt_part(keyed->xts, stream->encrypting, stream->tweak, out + done, in + done,
                           run);
        stream->unit_left -= run;
        done += run;
    }
}

enum lea_status lea_xts_stream_update(struct lea_xts_stream *stream, const struct lea_xts *xts,
                                      uint8_t *out, size_t *written, size_t capacity,
                                      const uint8_t *in, size_t size)
{
    struct keyed_stream keyed = {stream, xts};
    const struct lea_block_sink sink = {crypt_blocks, &keyed, LEA_BLOCK_SIZE};

    if (stream->ended && size != 0)
        return LEA_STREAM_ENDED;
    return lea_backlog_feed(&stream->backlog, &sink, out, written, capacity, in, size);
}

enum lea_status lea_xts_stream_final(struct lea_xts_stream *stream, const struct lea_xts *xts,
                                     uint8_t *out, size_t *written, size_t capacity)
{
    const size_t size = stream->backlog.size;

    if (size != 0 && size < LEA_BLOCK_SIZE)
        return LEA_XTS_TOO_SHORT;
    if (size > capacity)
        return LEA_OUTPUT_TOO_SMALL;
    /* The last block and its tail stay together: if both don't fit, both go to a new unit. */
    if (size > stream->unit_left)
        begin_unit(stream, xts);
    if (size != 0)
        lea_xts_crypt_part(xts, stream->encrypting, stream->tweak, out, stream->backlog.bytes,
                           size);
    stream->backlog.size = 0;
    stream->ended = true;
    *written = size;
    return LEA_OK;
}
