#include "modes/block_mode.h"

#include "modes/buffers.h"
#include "modes/padding.h"

void lea_block_mode_set_key(struct lea_block_mode *mode, const struct lea_backend *backend,
                            const uint8_t *key, size_t size)
{
    mode->backend = backend;
    lea_set_key(&mode->key, key, size);
}

/* A lone block is quicker in the serial kernel. */
static void decrypt_chained_block(struct lea_block_mode *mode, uint8_t *out, const uint8_t *in)
{
    uint8_t previous[LEA_BLOCK_SIZE];

    memcpy(previous, mode->chain, sizeof previous);
    memcpy(mode->chain, in, sizeof previous);
    mode->backend->decrypt_block(&mode->key, out, in);
    for (size_t at = 0; at < LEA_BLOCK_SIZE; at += sizeof(uint32_t)) /* as the kernel stored it */
        lea_store_le32(out + at,
                       lea_opaque(lea_load_le32(out + at)) ^ lea_load_le32(previous + at));
}

static inline void crypt_blocks(void *block_mode, uint8_t *out, const uint8_t *in, size_t blocks)
{
    struct lea_block_mode *mode = block_mode;
    const struct lea_backend *backend = mode->backend;

    if (mode->chained && mode->encrypting)
        backend->cbc_encrypt(&mode->key, out, in, blocks, mode->chain);
    else if (mode->chained && blocks == 1)
        decrypt_chained_block(mode, out, in);
    else if (mode->chained)
        backend->cbc_decrypt(&mode->key, out, in, blocks, mode->chain);
    else if (blocks == 1)
        (mode->encrypting ? backend->encrypt_block : backend->decrypt_block)(&mode->key, out, in);
    else if (mode->encrypting)
        backend->ecb_encrypt(&mode->key, out, in, blocks);
    else
        backend->ecb_decrypt(&mode->key, out, in, blocks);
}

enum lea_status lea_block_mode_crypt(struct lea_block_mode *mode, uint8_t *out, const uint8_t *in,
                                     size_t size)
{
    if (size % LEA_BLOCK_SIZE != 0)
        return LEA_PARTIAL_BLOCK;
    crypt_blocks(mode, out, lea_resolve_overlap(out, in, size), size / LEA_BLOCK_SIZE);
    return LEA_OK;
}

enum lea_status lea_block_mode_update(struct lea_block_mode *mode, bool padded, uint8_t *out,
                                      size_t *written, size_t capacity, const uint8_t *in,
                                      size_t size)
{
    /* Until a byte follows it, any block may be the one with the padding. */
    const struct lea_block_sink sink = {crypt_blocks, mode, padded && !mode->encrypting ? 1 : 0};

    return lea_backlog_feed(&mode->backlog, &sink, out, written, capacity, in, size);
}

static enum lea_status add_padding(struct lea_block_mode *mode, uint8_t *out, size_t *written,
                                   size_t capacity)
{
    if (capacity < LEA_BLOCK_SIZE)
        return LEA_OUTPUT_TOO_SMALL;
    lea_pad(mode->backlog.bytes, mode->backlog.size);
    mode->backlog.size = 0;
    *written = LEA_BLOCK_SIZE;
    crypt_blocks(mode, out, mode->backlog.bytes, 1);
    return LEA_OK;
}

static enum lea_status remove_padding(struct lea_block_mode *mode, uint8_t *out, size_t *written,
                                      size_t capacity)
{
    uint8_t chain[LEA_BLOCK_SIZE];
    uint8_t block[LEA_BLOCK_SIZE];
    enum lea_status status = LEA_OK;

    if (mode->backlog.size != LEA_BLOCK_SIZE)
        return LEA_PARTIAL_BLOCK;
    memcpy(chain, mode->chain, sizeof chain);
    crypt_blocks(mode, block, mode->backlog.bytes, 1);

    const size_t size = LEA_BLOCK_SIZE - lea_measure_padding(block);

    if (size >= LEA_BLOCK_SIZE || size > capacity) {
        status = size >= LEA_BLOCK_SIZE ? LEA_BAD_PADDING : LEA_OUTPUT_TOO_SMALL;
        memcpy(mode->chain, chain, sizeof chain);
    } else {
        lea_copy_few(out, block, size);
        *written = size;
        mode->backlog.size = 0;
    }
    lea_wipe(block, sizeof block);
    return status;
}

enum lea_status lea_block_mode_final(struct lea_block_mode *mode, bool padded, uint8_t *out,
                                     size_t *written, size_t capacity)
{
    if (padded && mode->encrypting)
        return add_padding(mode, out, written, capacity);
    if (padded)
        return remove_padding(mode, out, written, capacity);
    if (mode->backlog.size == 0)
        return LEA_OK;
    if (mode->backlog.size % LEA_BLOCK_SIZE != 0)
        return LEA_PARTIAL_BLOCK;
    /* A whole block is still here if padding was switched off after the last update. */
    return lea_block_mode_update(mode, false, out, written, capacity, NULL, 0);
}
