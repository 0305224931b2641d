/*
 * CFB and OFB need no kernels of their own. Decrypting CFB knows all the cipher's inputs at once,
 * so it is ECB. The serial ones are CBC, which computes E(previous output ^ text): OFB's keystream
 * is CBC of zeros, and CFB's is CBC of the plaintext before each block.
 */
#include "modes/feedback.h"

#include "modes/buffers.h"

/* A chunk's first block is encrypted alone, as its input doesn't lie before the others'. */
#define CHUNK_SIZE ((1 + 2 * LEA_WHOLE_PASSES_BLOCKS) * LEA_BLOCK_SIZE)

/* Up to this many, it is quicker to copy the inputs together. */
#define JOINED_BLOCKS ((size_t)96)

enum feedback {
    CFB_ENCRYPTING,
    CFB_DECRYPTING,
    OFB
};

/* Up to the end of the current block, if one has begun. Returns how many bytes that was. */
static size_t finish_block(struct lea_feedback *mode, enum feedback kind, uint8_t *out,
                           const uint8_t *in, size_t size)
{
    uint8_t *keystream = mode->block + mode->offset;

    size = lea_min(size, LEA_BLOCK_SIZE - mode->offset);
    for (size_t i = 0; i < size; i++) {
        const uint8_t input = in[i];

        out[i] = input ^ keystream[i];
        if (kind != OFB)
            keystream[i] = kind == CFB_ENCRYPTING ? out[i] : input;
    }
    mode->offset = (mode->offset + size) % LEA_BLOCK_SIZE;
    return size;
}

/* The keystream of one or more blocks of `in`. It leaves `block` spent. */
static void make_keystream(struct lea_feedback *mode, enum feedback kind, uint8_t *keystream,
                           const uint8_t *in, size_t blocks)
{
    const size_t later_size = (blocks - 1) * LEA_BLOCK_SIZE;
    const struct lea_backend *backend = mode->backend;
    uint8_t *later = keystream + LEA_BLOCK_SIZE;

    if (kind == OFB) {
        memset(keystream, 0, LEA_BLOCK_SIZE + later_size);
        backend->cbc_encrypt(&mode->key, keystream, keystream, blocks, mode->block);
    } else if (kind == CFB_DECRYPTING && blocks > 1 && blocks <= JOINED_BLOCKS) {
        lea_copy_block(keystream, mode->block);
        memcpy(later, in, later_size);
        backend->ecb_encrypt(&mode->key, keystream, keystream, blocks);
    } else {
        backend->encrypt_block(&mode->key, mode->block, mode->block);
        lea_copy_block(keystream, mode->block);
        if (kind == CFB_ENCRYPTING)
            backend->cbc_encrypt(&mode->key, later, in, blocks - 1, mode->block);
        else
            backend->ecb_encrypt(&mode->key, later, in, blocks - 1);
    }
}

/* From a block's start, for 1 to CHUNK_SIZE bytes. */
static void crypt_chunk(struct lea_feedback *mode, enum feedback kind, uint8_t *keystream,
                        uint8_t *out, const uint8_t *in, size_t size)
{
    const size_t last = lea_round_down_to_blocks(size - 1);
    const size_t last_size = size - last;

    make_keystream(mode, kind, keystream, in, last / LEA_BLOCK_SIZE + 1);
    lea_copy_block(mode->block, keystream + last);
    if (kind == CFB_DECRYPTING)
        memcpy(mode->block, in + last, last_size);
    lea_xor_bytes(out, in, keystream, size);
    if (kind == CFB_ENCRYPTING)
        memcpy(mode->block, out + last, last_size);
    mode->offset = last_size % LEA_BLOCK_SIZE;
}

static void crypt_piece(struct lea_feedback *mode, enum feedback kind, uint8_t *out,
                        const uint8_t *in, size_t size)
{
    _Alignas(64) uint8_t keystream[CHUNK_SIZE];

    if (size == 0)
        return;
    in = lea_resolve_overlap(out, in, size);

    size_t done = mode->offset != 0 ? finish_block(mode, kind, out, in, size) : 0;

    while (done < size) {
        const size_t step = lea_min(size - done, CHUNK_SIZE);

        crypt_chunk(mode, kind, keystream, out + done, in + done, step);
        done += step;
    }
    lea_wipe(keystream, lea_round_up_to_blocks(lea_min(size, CHUNK_SIZE)));
}

void lea_cfb_crypt(struct lea_feedback *mode, bool encrypting, uint8_t *out, const uint8_t *in,
                   size_t size)
{
    crypt_piece(mode, encrypting ? CFB_ENCRYPTING : CFB_DECRYPTING, out, in, size);
}

void lea_ofb_crypt(struct lea_feedback *mode, uint8_t *out, const uint8_t *in, size_t size)
{
    crypt_piece(mode, OFB, out, in, size);
}
