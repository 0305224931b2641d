#include "modes/gcm.h"

#include "cipher/constant_time.h"
#include "cipher/residue.h"
#include "modes/buffers.h"

/* CTR and GHASH take turns over this much text, so that the second finds it in the L1 cache. */
#define CHUNK_SIZE (4 * LEA_WHOLE_PASSES_BLOCKS * LEA_BLOCK_SIZE)

static const uint8_t zeros[LEA_GCM_KEYSTREAM_SIZE] = {0};

static inline void absorb(struct lea_gcm *gcm, const uint8_t *bytes, size_t size)
{
    lea_hash_absorb(&gcm->hash, &gcm->hasher, bytes, size);
}

/* Replaces the keystream with the next `size` bytes of it, which are whole blocks. */
static void make_keystream(struct lea_gcm *gcm, size_t size)
{
    if (size == LEA_BLOCK_SIZE) {
        uint8_t *count = gcm->counter + LEA_COUNT_OFFSET;

        gcm->backend->encrypt_block(&gcm->key, gcm->keystream, gcm->counter);
        lea_store_be32(count, lea_load_be32(count) + 1);
    } else {
        gcm->backend->ctr32(&gcm->key, gcm->keystream, zeros, size / LEA_BLOCK_SIZE, gcm->counter);
    }
    gcm->keystream_used = 0;
    gcm->keystream_size = size;
}

/* The first block of keystream masks the tag. The text's is made with it, if all of it fits. */
static void close_aad(struct lea_gcm *gcm, size_t text_size)
{
    const bool fits = text_size <= LEA_GCM_KEYSTREAM_SIZE - LEA_BLOCK_SIZE;

    make_keystream(gcm, LEA_BLOCK_SIZE + (fits ? lea_round_up_to_blocks(text_size) : 0));
    lea_copy_block(gcm->tag_mask, gcm->keystream);
    gcm->keystream_used = LEA_BLOCK_SIZE;
    lea_hash_pad(&gcm->hash);
    gcm->aad_closed = true;
}

/*
 * XORs whole blocks with keystream, and puts their ciphertext at `queued` too. Copying it there
 * afterwards would have to wait for the stores to `out`.
 */
static LEA_NOINLINE_IF_TIGHT void crypt_and_queue(bool encrypting, uint8_t *out, uint8_t *queued,
                                                  const uint8_t *in, const uint8_t *keystream,
                                                  size_t size)
{
    for (size_t at = 0; at < size; at += LEA_BLOCK_SIZE) {
        if (!encrypting)
            lea_copy_block(queued + at, in + at);
        lea_xor_block(out + at, in + at, keystream + at);
        if (encrypting)
            lea_copy_block(queued + at, out + at);
    }
    if (LEA_32_BIT)
        lea_clear_registers();
}

/* Processes as much of the text as there is keystream for, and returns how much that was. */
static size_t crypt_with_keystream(struct lea_gcm *gcm, bool encrypting, uint8_t *out,
                                   const uint8_t *in, size_t size)
{
    size = lea_min(size, gcm->keystream_size - gcm->keystream_used);

    const uint8_t *keystream = gcm->keystream + gcm->keystream_used;
    const size_t queued = gcm->hash.queued;
    const size_t whole = size <= LEA_HASH_QUEUE_SIZE - queued ? lea_round_down_to_blocks(size) : 0;

    gcm->keystream_used += size;
    gcm->hash.queued = queued + whole;
    crypt_and_queue(encrypting, out, gcm->hash.queue + queued, in, keystream, whole);
    if (!encrypting)
        absorb(gcm, in + whole, size - whole);
    lea_xor_bytes(out + whole, in + whole, keystream + whole, size - whole);
    if (encrypting)
        absorb(gcm, out + whole, size - whole);
    return size;
}

/* Processes up to a chunk of whole blocks, once the keystream is used up. Returns their size. */
static size_t crypt_chunk(struct lea_gcm *gcm, bool encrypting, uint8_t *out, const uint8_t *in,
                          size_t size)
{
    size = lea_min(lea_round_down_to_blocks(size), CHUNK_SIZE);
    if (!encrypting)
        absorb(gcm, in, size);
    gcm->backend->ctr32(&gcm->key, out, in, size / LEA_BLOCK_SIZE, gcm->counter);
    if (encrypting)
        absorb(gcm, out, size);
    return size;
}

void lea_gcm_set_key(struct lea_gcm *gcm, const struct lea_backend *backend,
                     const struct lea_ghash *ghash, const uint8_t *key, size_t size)
{
    uint8_t h[LEA_BLOCK_SIZE];

    gcm->backend = backend;
    gcm->hasher.ghash = ghash;
    lea_set_encrypt_key(&gcm->key, key, size);
    backend->encrypt_block(&gcm->key, h, zeros);
    ghash->init(&gcm->hasher.key, h);
    lea_wipe(h, sizeof h);
}

void lea_gcm_hash_iv(const struct lea_hasher *hasher, struct lea_hash *scratch,
                     uint8_t counter[LEA_BLOCK_SIZE], const uint8_t *iv, size_t size)
{
    lea_hash_reset(scratch);
    lea_hash_absorb(scratch, hasher, iv, size);
    lea_hash_end(scratch, 0, size);
    lea_hash_flush(scratch, hasher);
    lea_copy_block(counter, scratch->digest);
    lea_clear_registers(); /* a parameter can begin a message too, outside any update */
}

void lea_gcm_start(struct lea_gcm *gcm, const uint8_t *iv, size_t size)
{
    if (size == LEA_GCM_USUAL_IV_SIZE) {
        memcpy(gcm->counter, iv, LEA_GCM_USUAL_IV_SIZE);
        lea_store_be32(gcm->counter + LEA_COUNT_OFFSET, 1);
    } else {
        lea_gcm_hash_iv(&gcm->hasher, &gcm->hash, gcm->counter, iv, size);
    }
    lea_hash_reset(&gcm->hash);
    gcm->aad_size = 0;
    gcm->text_size = 0;
    gcm->aad_closed = false;
}

enum lea_status lea_gcm_add_aad(struct lea_gcm *gcm, const uint8_t *aad, size_t size)
{
    if (gcm->aad_closed)
        return LEA_AAD_AFTER_TEXT;
    if (size > LEA_GCM_MAX_AAD_SIZE - gcm->aad_size)
        return LEA_AAD_TOO_LONG;
    gcm->aad_size += size;
    absorb(gcm, aad, size);
    return LEA_OK;
}

enum lea_status lea_gcm_crypt(struct lea_gcm *gcm, bool encrypting, uint8_t *out, const uint8_t *in,
                              size_t size)
{
    if (size > LEA_GCM_MAX_TEXT_SIZE - gcm->text_size)
        return LEA_TEXT_TOO_LONG;
    if (size == 0)
        return LEA_OK;
    gcm->text_size += size;
    in = lea_resolve_overlap(out, in, size);
    if (!gcm->aad_closed)
        close_aad(gcm, size);

    size_t done = crypt_with_keystream(gcm, encrypting, out, in, size);

    while (size - done >= LEA_BLOCK_SIZE)
        done += crypt_chunk(gcm, encrypting, out + done, in + done, size - done);
    if (done != size) {
        make_keystream(gcm, LEA_BLOCK_SIZE);
        crypt_with_keystream(gcm, encrypting, out + done, in + done, size - done);
    }
    return LEA_OK;
}

void lea_gcm_make_tag(struct lea_gcm *gcm, uint8_t tag[LEA_GCM_TAG_SIZE])
{
    if (!gcm->aad_closed)
        close_aad(gcm, 0);
    lea_hash_end(&gcm->hash, gcm->aad_size, gcm->text_size);
    lea_hash_flush(&gcm->hash, &gcm->hasher);
    lea_xor_block(tag, gcm->hash.digest, gcm->tag_mask);
}

enum lea_status lea_gcm_verify_tag(struct lea_gcm *gcm, const uint8_t *tag, size_t size)
{
    uint8_t genuine[LEA_GCM_TAG_SIZE];

    if (size == 0 || size > sizeof genuine)
        return LEA_BAD_TAG_LENGTH;
    lea_gcm_make_tag(gcm, genuine);

    const bool authentic = lea_secrets_equal(genuine, tag, size);

    lea_wipe(genuine, sizeof genuine);
    return authentic ? LEA_OK : LEA_TAG_MISMATCH;
}
