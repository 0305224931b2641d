#include "modes/gcm_stream.h"

#include "modes/buffers.h"

void lea_gcm_stream_start(struct lea_gcm_stream *stream, bool encrypting,
                          const uint8_t iv[LEA_GCM_USUAL_IV_SIZE])
{
    lea_gcm_start(&stream->gcm, iv, LEA_GCM_USUAL_IV_SIZE);
    stream->backlog.size = 0;
    stream->encrypting = encrypting;
}

/* The update has checked the length, which is all that could fail. */
static void decrypt_blocks(void *gcm, uint8_t *out, const uint8_t *in, size_t blocks)
{
    (void)lea_gcm_crypt(gcm, false, out, in, blocks * LEA_BLOCK_SIZE);
}

enum lea_status lea_gcm_stream_update(struct lea_gcm_stream *stream, uint8_t *out, size_t *written,
                                      size_t capacity, const uint8_t *in, size_t size)
{
    const struct lea_block_sink sink = {decrypt_blocks, &stream->gcm, LEA_GCM_TAG_SIZE};
    const uint64_t longest = LEA_GCM_MAX_TEXT_SIZE + (stream->encrypting ? 0 : LEA_GCM_TAG_SIZE);

    if (size > longest - stream->gcm.text_size - stream->backlog.size)
        return LEA_TEXT_TOO_LONG;
    if (!stream->encrypting)
        return lea_backlog_feed(&stream->backlog, &sink, out, written, capacity, in, size);
    if (size > capacity)
        return LEA_OUTPUT_TOO_SMALL;
    *written = size;
    return lea_gcm_crypt(&stream->gcm, true, out, in, size);
}

static enum lea_status check_tag(struct lea_gcm_stream *stream, uint8_t *out, size_t *written,
                                 size_t capacity)
{
    uint8_t *held = stream->backlog.bytes;

    if (stream->backlog.size < LEA_GCM_TAG_SIZE)
        return LEA_STREAM_HAS_NO_TAG;

    const size_t size = stream->backlog.size - LEA_GCM_TAG_SIZE;

    if (size > capacity)
        return LEA_OUTPUT_TOO_SMALL;
    (void)lea_gcm_crypt(&stream->gcm, false, held, held, size);

    const enum lea_status status = lea_gcm_verify_tag(&stream->gcm, held + size, LEA_GCM_TAG_SIZE);

    if (status == LEA_OK && size != 0) {
        memcpy(out, held, size);
        *written = size;
    }
    return status;
}

enum lea_status lea_gcm_stream_final(struct lea_gcm_stream *stream, uint8_t *out, size_t *written,
                                     size_t capacity)
{
    if (!stream->encrypting)
        return check_tag(stream, out, written, capacity);
    if (capacity < LEA_GCM_TAG_SIZE)
        return LEA_OUTPUT_TOO_SMALL;
    lea_gcm_make_tag(&stream->gcm, out);
    *written = LEA_GCM_TAG_SIZE;
    return LEA_OK;
}
