/* Only the MAC is serial. The keystream comes from the wide kernels, a chunk at a time. */
#include "modes/ccm.h"

#include "cipher/constant_time.h"
#include "modes/buffers.h"

#define CHUNK_SIZE (LEA_WHOLE_PASSES_BLOCKS * LEA_BLOCK_SIZE)
#define HAS_AAD_FLAG 0x40

/* Adds bytes to the CBC-MAC, and zeros up to a whole block. */
static void authenticate(struct lea_ccm *ccm, const uint8_t *bytes, size_t size)
{
    const struct lea_ctr *ctr = &ccm->ctr;
    const size_t whole = lea_round_down_to_blocks(size);

    ctr->backend->cbc_mac(&ctr->key, ccm->mac, bytes, whole / LEA_BLOCK_SIZE);
    if (whole != size) {
        lea_xor_bytes(ccm->mac, ccm->mac, bytes + whole, size - whole);
        ctr->backend->encrypt_block(&ctr->key, ccm->mac, ccm->mac);
    }
}

/* Writes the AAD's length in the shortest of its three forms, and returns that form's size. */
static size_t encode_aad_size(uint8_t block[LEA_BLOCK_SIZE], uint64_t size)
{
    if (size < 0xff00) {
        lea_store_be32(block, (uint32_t)size << 16);
        return 2;
    }
    if (size <= UINT32_MAX) {
        lea_store_be64(block, (UINT64_C(0xfffe) << 48) | (size << 16));
        return 2 + sizeof(uint32_t);
    }
    block[0] = block[1] = 0xff;
    lea_store_be64(block + 2, size);
    return 2 + sizeof(uint64_t);
}

static void authenticate_aad(struct lea_ccm *ccm, const uint8_t *aad, size_t size)
{
    uint8_t first[LEA_BLOCK_SIZE] = {0};
    const size_t used = encode_aad_size(first, size);
    const size_t head = lea_min(size, sizeof first - used);

    memcpy(first + used, aad, head);
    authenticate(ccm, first, sizeof first);
    authenticate(ccm, aad + head, size - head);
    lea_wipe(first, sizeof first);
}

/* The MAC's first block and the counter share a form: flags, the nonce, and a number. */
static void format_block(uint8_t block[LEA_BLOCK_SIZE], size_t flags, const uint8_t *nonce,
                         size_t nonce_size, uint64_t number)
{
    const size_t number_size = LEA_BLOCK_SIZE - 1 - nonce_size;

    lea_store_be64(block + 8, number);
    block[0] = (uint8_t)(flags | (number_size - 1));
    memcpy(block + 1, nonce, nonce_size);
}

void lea_ccm_start(struct lea_ccm *ccm, struct lea_ccm_sizes sizes, const uint8_t *nonce,
                   const uint8_t *aad, size_t aad_size)
{
    const size_t flags = (aad_size != 0 ? HAS_AAD_FLAG : 0U) | (sizes.tag - 2) / 2 << 3;
    struct lea_ctr *ctr = &ccm->ctr;
    uint8_t block[LEA_BLOCK_SIZE];

    ccm->sizes = sizes;
    format_block(block, 0, nonce, sizes.nonce, 0);
    ctr->backend->encrypt_block(&ctr->key, ccm->tag_mask, block);
    block[LEA_BLOCK_SIZE - 1] = 1;
    lea_ctr_start(ctr, block);

    format_block(block, flags, nonce, sizes.nonce, sizes.text);
    ctr->backend->encrypt_block(&ctr->key, ccm->mac, block);
    if (aad_size != 0)
        authenticate_aad(ccm, aad, aad_size);
}

/* Leaves the tag in `mac`. */
static void crypt_text(struct lea_ccm *ccm, bool encrypting, uint8_t *out, const uint8_t *in)
{
    const size_t size = ccm->sizes.text;

    in = lea_resolve_overlap(out, in, size);
    for (size_t done = 0, step = 0; done < size; done += step) {
        step = lea_min(size - done, CHUNK_SIZE);
        if (encrypting)
            authenticate(ccm, in + done, step);
        lea_ctr_crypt(&ccm->ctr, out + done, in + done, step);
        if (!encrypting)
            authenticate(ccm, out + done, step);
    }
    lea_xor_block(ccm->mac, ccm->mac, ccm->tag_mask);
}

void lea_ccm_seal(struct lea_ccm *ccm, uint8_t *out, const uint8_t *in, uint8_t *tag)
{
    crypt_text(ccm, true, out, in);
    memcpy(tag, ccm->mac, ccm->sizes.tag);
}

enum lea_status lea_ccm_open(struct lea_ccm *ccm, uint8_t *out, const uint8_t *in,
                             const uint8_t *tag)
{
    crypt_text(ccm, false, out, in);

    const bool authentic = lea_secrets_equal(ccm->mac, tag, ccm->sizes.tag);

    lea_wipe(ccm->mac, sizeof ccm->mac);
    if (!authentic && ccm->sizes.text != 0)
        lea_wipe(out, ccm->sizes.text);
    return authentic ? LEA_OK : LEA_TAG_MISMATCH;
}
