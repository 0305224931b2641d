/* CFB8 masks each byte with the first of the encryption of the 16 ciphertext bytes before it. */
#include "modes/buffers.h"
#include "modes/feedback.h"

#define CHUNK_BYTES LEA_WHOLE_PASSES_BLOCKS

static void encrypt_bytes(struct lea_feedback *mode, uint8_t *out, const uint8_t *in, size_t size)
{
    uint8_t keystream[LEA_BLOCK_SIZE];

    for (size_t i = 0; i < size; i++) {
        mode->backend->encrypt_block(&mode->key, keystream, mode->block);
        out[i] = in[i] ^ keystream[0];

        /* Shifted as whole words, which the kernel can load without waiting for their stores. */
        const uint64_t low = lea_load_le64(mode->block);
        const uint64_t high = lea_load_le64(mode->block + 8);

        lea_store_le64(mode->block, (low >> 8) | (high << 56));
        lea_store_le64(mode->block + 8, (high >> 8) | ((uint64_t)out[i] << 56));
    }
    lea_wipe(keystream, sizeof keystream);
}

/* Up to CHUNK_BYTES. All the cipher's inputs are known, so they go through ECB together. */
static void decrypt_chunk(struct lea_feedback *mode, uint8_t *out, const uint8_t *in, size_t size)
{
    uint8_t ciphertext[LEA_BLOCK_SIZE + CHUNK_BYTES];
    uint8_t blocks[CHUNK_BYTES * LEA_BLOCK_SIZE];

    lea_copy_block(ciphertext, mode->block);
    memcpy(ciphertext + LEA_BLOCK_SIZE, in, size);
    lea_copy_block(mode->block, ciphertext + size);
    for (size_t i = 0; i < size; i++)
        lea_copy_block(blocks + i * LEA_BLOCK_SIZE, ciphertext + i);
    mode->backend->ecb_encrypt(&mode->key, blocks, blocks, size);
    for (size_t i = 0; i < size; i++)
        out[i] = in[i] ^ blocks[i * LEA_BLOCK_SIZE];
    lea_wipe(blocks, size * LEA_BLOCK_SIZE);
}

void lea_cfb8_crypt(struct lea_feedback *mode, bool encrypting, uint8_t *out, const uint8_t *in,
                    size_t size)
{
    in = lea_resolve_overlap(out, in, size);
    if (encrypting) {
        encrypt_bytes(mode, out, in, size);
        return;
    }
    for (size_t done = 0, step = 0; done < size; done += step) {
        step = lea_min(size - done, CHUNK_BYTES);
        decrypt_chunk(mode, out + done, in + done, step);
    }
}
