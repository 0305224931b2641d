/* The tag is S2V, a chain of CMACs, which is serial. The keystream comes from the wide kernels. */
#include "modes/siv.h"

#include "cipher/constant_time.h"
#include "modes/buffers.h"

void lea_siv_set_key(struct lea_siv *siv, const struct lea_backend *backend, const uint8_t *key,
                     size_t size)
{
    struct lea_cmac_key *mac = &siv->mac;

    lea_set_encrypt_key(&siv->ctr_key, key + size / 2, size / 2);
    lea_cmac_set_key(mac, backend, key, size / 2);
    backend->encrypt_block(&mac->key, siv->first_sum, mac->whole_mask); /* the CMAC of zeros */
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
    lea_cmac_finish(&siv->mac, mac, aad, size);
    lea_double_block(siv->sum, siv->sum);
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
        lea_double_block(ending, siv->sum);
        lea_xor_bytes(ending, ending, text, size);
        ending[size] ^= LEA_CMAC_PADDING;
    } else {
        const size_t head = lea_round_down_to_blocks(size - LEA_BLOCK_SIZE);
        const size_t plain = size % LEA_BLOCK_SIZE;

        siv->mac.backend->cbc_mac(&siv->mac.key, tag, text, head / LEA_BLOCK_SIZE);
        memcpy(ending, text + head, plain);
        lea_xor_bytes(ending + plain, text + head + plain, siv->sum, LEA_BLOCK_SIZE);
        ending_size += plain;
    }
    lea_cmac_finish(&siv->mac, tag, ending, ending_size);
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
        siv->mac.backend->ctr32(&siv->ctr_key, out, in, whole / LEA_BLOCK_SIZE, counter);
    if (whole != size) {
        siv->mac.backend->encrypt_block(&siv->ctr_key, counter, counter);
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
