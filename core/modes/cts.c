/*
 * The last block is padded with zeros and encrypted as usual. The end of the ciphertext block
 * before it is then left out, because decrypting the last block gives those bytes back.
 */
#include "modes/cts.h"

#include "modes/buffers.h"

/* Where the last two blocks of ciphertext lie, from the start of the first of them. */
struct ending {
    size_t cut_size; /* what is left of the last but one: 1 to 16 bytes */
    size_t cut_offset;
    size_t last_offset;
};

static void encrypt_ending(struct lea_block_mode *cbc, struct ending ending, uint8_t *out,
                           const uint8_t *in)
{
    uint8_t pair[2 * LEA_BLOCK_SIZE] = {0};

    memcpy(pair, in, LEA_BLOCK_SIZE + ending.cut_size);
    cbc->backend->cbc_encrypt(&cbc->key, pair, pair, 2, cbc->chain);
    memcpy(out + ending.cut_offset, pair, ending.cut_size);
    memcpy(out + ending.last_offset, pair + LEA_BLOCK_SIZE, LEA_BLOCK_SIZE);
    lea_wipe(pair, sizeof pair);
}

static void decrypt_ending(struct lea_block_mode *cbc, struct ending ending, uint8_t *out,
                           const uint8_t *in)
{
    uint8_t pair[2 * LEA_BLOCK_SIZE];

    cbc->backend->decrypt_block(&cbc->key, pair, in + ending.last_offset);
    memcpy(pair, in + ending.cut_offset, ending.cut_size);
    memcpy(pair + LEA_BLOCK_SIZE, in + ending.last_offset, LEA_BLOCK_SIZE);
    cbc->backend->cbc_decrypt(&cbc->key, pair, pair, 2, cbc->chain);
    memcpy(out, pair, LEA_BLOCK_SIZE + ending.cut_size);
    lea_wipe(pair, sizeof pair);
}

enum lea_status lea_cts_crypt(struct lea_block_mode *cbc, enum lea_cts_variant variant,
                              uint8_t *out, const uint8_t *in, size_t size)
{
    if (size < LEA_BLOCK_SIZE)
        return LEA_CTS_TOO_SHORT;
    if (size == LEA_BLOCK_SIZE || (size % LEA_BLOCK_SIZE == 0 && variant != LEA_CTS_CS3))
        return lea_block_mode_crypt(cbc, out, in, size);

    const size_t cut_size = (size - 1) % LEA_BLOCK_SIZE + 1;
    const size_t head = size - LEA_BLOCK_SIZE - cut_size;
    const struct ending in_order = {cut_size, .cut_offset = 0, .last_offset = cut_size};
    const struct ending swapped = {cut_size, .cut_offset = LEA_BLOCK_SIZE, .last_offset = 0};
    const struct ending ending = variant == LEA_CTS_CS1 ? in_order : swapped;

    in = lea_resolve_overlap(out, in, size);
    lea_block_mode_crypt(cbc, out, in, head);
    if (cbc->encrypting)
        encrypt_ending(cbc, ending, out + head, in + head);
    else
        decrypt_ending(cbc, ending, out + head, in + head);
    return LEA_OK;
}
