#include "modes/ctr.h"

#include "modes/buffers.h"
#include "modes/counter.h"

/*
 * A message up to this size gets the keystream of a partial last block from the same pass as the
 * rest. Beyond it, a detour through a buffer would cost more than that block does alone.
 */
#define SHORT_SIZE (48 * LEA_BLOCK_SIZE)

void lea_ctr_set_key(struct lea_ctr *ctr, const struct lea_backend *backend, const uint8_t *key,
                     size_t size)
{
    ctr->backend = backend;
    lea_set_encrypt_key(&ctr->key, key, size);
}

static void begin_block(struct lea_ctr *ctr)
{
    ctr->backend->encrypt_block(&ctr->key, ctr->keystream, ctr->counter);
    lea_increment(ctr->counter, LEA_BLOCK_SIZE);
}

void lea_ctr_resume(struct lea_ctr *ctr, size_t offset)
{
    ctr->offset = offset;
    if (offset != 0) {
        lea_decrement(ctr->counter, LEA_BLOCK_SIZE);
        begin_block(ctr);
    }
}

static void crypt_blocks(struct lea_ctr *ctr, uint8_t *out, const uint8_t *in, size_t blocks)
{
    lea_ctr128(ctr->backend, &ctr->key, out, in, blocks, ctr->counter);
}

/* XORs whole blocks, and wipes each block of keystream as it goes, which spares a call. */
static LEA_NOINLINE_IF_TIGHT void spend_keystream(uint8_t *out, const uint8_t *in,
                                                  uint8_t *keystream, size_t size)
{
    for (size_t at = 0; at < size; at += LEA_BLOCK_SIZE) {
        lea_xor_block(out + at, in + at, keystream + at);
        lea_wipe(keystream + at, LEA_BLOCK_SIZE);
    }
    if (LEA_32_BIT)
        lea_clear_registers();
}

/* From a block's start to the middle of a later one, whose keystream is kept. */
static void crypt_short(struct lea_ctr *ctr, uint8_t *out, const uint8_t *in, size_t size)
{
    static const uint8_t zeros[SHORT_SIZE] = {0};
    const size_t whole = lea_round_down_to_blocks(size);
    _Alignas(64) uint8_t keystream[SHORT_SIZE];

    crypt_blocks(ctr, keystream, zeros, whole / LEA_BLOCK_SIZE + 1);
    spend_keystream(out, in, keystream, whole);
    lea_xor_bytes(out + whole, in + whole, keystream + whole, size - whole);
    lea_copy_block(ctr->keystream, keystream + whole);
    lea_wipe(keystream + whole, LEA_BLOCK_SIZE);
}

static void crypt_from_block_start(struct lea_ctr *ctr, uint8_t *out, const uint8_t *in,
                                   size_t size)
{
    /* A lone block is quicker in the serial kernel, as a partial one is. */
    const size_t whole = size > LEA_BLOCK_SIZE ? lea_round_down_to_blocks(size) : 0;

    if (whole != 0 && whole != size && size < SHORT_SIZE) {
        crypt_short(ctr, out, in, size);
        return;
    }
    if (whole != 0)
        crypt_blocks(ctr, out, in, whole / LEA_BLOCK_SIZE);
    if (whole != size) {
        begin_block(ctr);
        lea_xor_bytes(out + whole, in + whole, ctr->keystream, size - whole);
    }
}

void lea_ctr_crypt(struct lea_ctr *ctr, uint8_t *out, const uint8_t *in, size_t size)
{
    const size_t offset = ctr->offset;
    const size_t head = lea_min(size, (LEA_BLOCK_SIZE - offset) % LEA_BLOCK_SIZE);

    if (size == 0)
        return;
    in = lea_resolve_overlap(out, in, size);
    lea_xor_bytes(out, in, ctr->keystream + offset, head);
    crypt_from_block_start(ctr, out + head, in + head, size - head);
    ctr->offset = (offset + size) % LEA_BLOCK_SIZE;
}
