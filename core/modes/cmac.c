#include "modes/cmac.h"

#include "cipher/constant_time.h"
#include "modes/buffers.h"

LEA_SPILLS void lea_double_block(uint8_t product[LEA_BLOCK_SIZE],
                                 const uint8_t block[LEA_BLOCK_SIZE])
{
    const uint32_t overflow = 0 - lea_opaque(block[0] >> 7);

    for (size_t at = 0; at < LEA_BLOCK_SIZE; at += sizeof(uint32_t)) {
        const uint32_t carry = at + 4 < LEA_BLOCK_SIZE ? block[at + 4] >> 7 : overflow & 0x87;

        lea_store_be32(product + at, lea_load_be32(block + at) << 1 ^ carry);
    }
}

void lea_cmac_set_key(struct lea_cmac_key *key, const struct lea_backend *backend,
                      const uint8_t *bytes, size_t size)
{
    static const uint8_t zeros[LEA_BLOCK_SIZE] = {0};

    key->backend = backend;
    lea_set_encrypt_key(&key->key, bytes, size);
    backend->encrypt_block(&key->key, key->whole_mask, zeros);
    lea_double_block(key->whole_mask, key->whole_mask);
    lea_double_block(key->padded_mask, key->whole_mask);
    lea_clear_spills();
}

/* Adds all of `size` bytes but the last block to `chain`, and returns how many bytes that was. */
static size_t add_all_but_last(const struct lea_cmac_key *key, uint8_t chain[LEA_BLOCK_SIZE],
                               const uint8_t *in, size_t size)
{
    if (size <= LEA_BLOCK_SIZE)
        return 0;

    const size_t head = lea_round_down_to_blocks(size - 1);

    key->backend->cbc_mac(&key->key, chain, in, head / LEA_BLOCK_SIZE);
    return head;
}

void lea_cmac_update(struct lea_cmac *cmac, const struct lea_cmac_key *key, const uint8_t *in,
                     size_t size)
{
    if (size == 0)
        return;
    if (cmac->held_size != 0) {
        const size_t taken = lea_min(size, LEA_BLOCK_SIZE - cmac->held_size);

        memcpy(cmac->held + cmac->held_size, in, taken);
        cmac->held_size += taken;
        if (taken == size)
            return;
        key->backend->cbc_mac(&key->key, cmac->chain, cmac->held, 1);
        in += taken;
        size -= taken;
    }

    const size_t head = add_all_but_last(key, cmac->chain, in, size);

    cmac->held_size = size - head;
    lea_copy_few(cmac->held, in + head, lea_min(cmac->held_size, LEA_BLOCK_SIZE));
}

static LEA_NOINLINE_IF_TIGHT void add_mask(uint8_t *out, const uint8_t *block, const uint8_t *mask)
{
    lea_xor_block(out, block, mask);
    if (LEA_32_BIT)
        lea_clear_registers();
}

/* The last block is masked apart from the chain, so that it is ready when the chain is. */
void lea_cmac_finish(const struct lea_cmac_key *key, uint8_t chain[LEA_BLOCK_SIZE],
                     const uint8_t *in, size_t size)
{
    const size_t head = add_all_but_last(key, chain, in, size), last_size = size - head;
    uint8_t last[LEA_BLOCK_SIZE] = {0};

    if (last_size >= LEA_BLOCK_SIZE) {
        add_mask(last, in + head, key->whole_mask);
    } else {
        if (size != 0)
            lea_copy_few(last, in + head, last_size);
        last[last_size] = LEA_CMAC_PADDING;
        add_mask(last, last, key->padded_mask);
    }
    key->backend->cbc_mac(&key->key, chain, last, 1);
    lea_wipe(last, sizeof last);
}
