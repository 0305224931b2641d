/* The tag is S2V, a chain of CMACs, which is serial. The keystream comes from the wide kernels. */
#include "modes/siv.h"

#include "cipher/constant_time.h"
#include "modes/buffers.h"

#define PADDING_START 0x80

/* Multiplies by x, modulo x^128 + x^7 + x^2 + x + 1, big-endian. `product` may be `block`. */
static LEA_SPILLS void double_block(uint8_t product[LEA_BLOCK_SIZE],
                                    const uint8_t block[LEA_BLOCK_SIZE])
{
    const uint32_t overflow = 0 - lea_opaque(block[0] >> 7);

    for (size_t at = 0; at < LEA_BLOCK_SIZE; at += sizeof(uint32_t)) {
        const uint32_t carry = at + 4 < LEA_BLOCK_SIZE ? block[at + 4] >> 7 : overflow & 0x87;

        lea_store_be32(product + at, lea_load_be32(block + at) << 1 ^ carry);
    }
}

/* Goes on with a CMAC (SP 800-38B) that has had only whole blocks, and ends it. */
static void end_cmac(const struct lea_siv *siv, uint8_t mac[LEA_BLOCK_SIZE], const uint8_t *in,
                     size_t size)
{
    const size_t head = size != 0 ? lea_round_down_to_blocks(size - 1) : 0;
    const size_t last_size = size - head;

    if (size != 0) {
        siv->backend->cbc_mac(&siv->mac_key, mac, in, head / LEA_BLOCK_SIZE);
        lea_xor_bytes(mac, mac, in + head, last_size);
    }
    if (last_size != LEA_BLOCK_SIZE)
        mac[last_size] ^= PADDING_START;
    lea_xor_bytes(mac, mac, last_size == LEA_BLOCK_SIZE ? siv->whole_mask : siv->padded_mask,
                  LEA_BLOCK_SIZE);
    siv->backend->encrypt_block(&siv->mac_key, mac, mac);
}

void lea_siv_set_key(struct lea_siv *siv, const struct lea_backend *backend, const uint8_t *key,
                     size_t size)
{
    static const uint8_t zeros[LEA_BLOCK_SIZE] = {0};

    siv->backend = backend;
    lea_set_encrypt_key(&siv->mac_key, key, size / 2);
    lea_set_encrypt_key(&siv->ctr_key, key + size / 2, size / 2);
    backend->encrypt_block(&siv->mac_key, siv->whole_mask, zeros);
    double_block(siv->whole_mask, siv->whole_mask);
    double_block(siv->padded_mask, siv->whole_mask);
    lea_clear_spills();
    backend->encrypt_block(&siv->mac_key, siv->first_sum, siv->whole_mask); /* the CMAC of zeros */
}

void lea_siv_start(struct lea_siv *siv)
{
    lea_copy_secret(siv->sum, siv->first_sum, sizeof siv->sum);
    siv->aad_pieces = 0;
}

enum lea_status lea_siv_add_aad(struct lea_siv *siv, const uint8_t *aad, size_t size)
{
    uint8_t mac[LEA_BLOCK_SIZE] = {0};

    if (siv->aad_pieces == LEA_SIV_MAX_AAD_PIECES)
        return LEA_SIV_TOO_MUCH;
    siv->aad_pieces++;
    end_cmac(siv, mac, aad, size);
    double_block(siv->sum, siv->sum);
    lea_xor_bytes(siv->sum, siv->sum, mac, sizeof mac);
    lea_wipe(mac, sizeof mac);
    return LEA_OK;
}

/* S2V's last step: the sum goes into the text's last 16 bytes, or is doubled for a shorter text. */
static void make_tag(const struct lea_siv *siv, uint8_t tag[LEA_SIV_TAG_SIZE], const uint8_t *text,
                     size_t size)
{
    uint8_t ending[2 * LEA_BLOCK_SIZE];
    size_t ending_size = LEA_BLOCK_SIZE;

    memset(tag, 0, LEA_SIV_TAG_SIZE);
    if (size < LEA_BLOCK_SIZE) {
        double_block(ending, siv->sum);
        lea_xor_bytes(ending, ending, text, size);
        ending[size] ^= PADDING_START;
    } else {
        const size_t head = lea_round_down_to_blocks(size - LEA_BLOCK_SIZE);
        const size_t plain = size % LEA_BLOCK_SIZE;

        siv->backend->cbc_mac(&siv->mac_key, tag, text, head / LEA_BLOCK_SIZE);
        memcpy(ending, text + head, plain);
        lea_xor_bytes(ending + plain, text + head + plain, siv->sum, LEA_BLOCK_SIZE);
        ending_size += plain;
    }
    end_cmac(siv, tag, ending, ending_size);
    lea_wipe(ending, sizeof ending);
}

/* The counter comes from the text, so nothing here may branch on it, as struct lea_ctr would. */
static void crypt_text(const struct lea_siv *siv, const uint8_t tag[LEA_SIV_TAG_SIZE], uint8_t *out,
                       const uint8_t *in, size_t size)
{
    /* A lone block is quicker in the serial kernel, as a partial one is. */
    const size_t whole = size > LEA_BLOCK_SIZE ? lea_round_down_to_blocks(size) : 0;
    uint8_t counter[LEA_BLOCK_SIZE];

    memcpy(counter, tag, sizeof counter);
    counter[8] &= 0x7f;
    counter[12] &= 0x7f;
    if (whole != 0)
        siv->backend->ctr32(&siv->ctr_key, out, in, whole / LEA_BLOCK_SIZE, counter);
    if (whole != size) {
        siv->backend->encrypt_block(&siv->ctr_key, counter, counter);
        lea_xor_bytes(out + whole, in + whole, counter, size - whole);
    }
    lea_wipe(counter, sizeof counter);
}

static bool fits(uint64_t size)
{
    return size <= LEA_SIV_MAX_TEXT_SIZE;
}

enum lea_status lea_siv_seal(const struct lea_siv *siv, uint8_t *out, const uint8_t *in,
                             size_t size, uint8_t tag[LEA_SIV_TAG_SIZE])
{
    if (!fits(size))
        return LEA_SIV_TOO_MUCH;
    make_tag(siv, tag, in, size);
    crypt_text(siv, tag, out, lea_resolve_overlap(out, in, size), size);
    return LEA_OK;
}

enum lea_status lea_siv_open(const struct lea_siv *siv, uint8_t *out, const uint8_t *in,
                             size_t size, const uint8_t tag[LEA_SIV_TAG_SIZE])
{
    uint8_t genuine[LEA_SIV_TAG_SIZE];

    if (!fits(size))
        return LEA_SIV_TOO_MUCH;
    crypt_text(siv, tag, out, lea_resolve_overlap(out, in, size), size);
    make_tag(siv, genuine, out, size);

    const bool authentic = lea_secrets_equal(genuine, tag, sizeof genuine);

    lea_wipe(genuine, sizeof genuine);
    if (!authentic && size != 0)
        lea_wipe(out, size);
    return authentic ? LEA_OK : LEA_TAG_MISMATCH;
}
