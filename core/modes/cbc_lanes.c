#include "modes/cbc_lanes.h"

#include "modes/buffers.h"

_Static_assert(sizeof(struct lea_lane) == 4 * sizeof(void *), "the assembly relies on this size");

static void sort_longest_first(struct lea_lane *lanes, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (lanes[i - 1].size >= lanes[i].size)
            continue;

        const struct lea_lane lane = lanes[i];
        size_t place = i;

        for (; place != 0 && lanes[place - 1].size < lane.size; place--)
            lanes[place] = lanes[place - 1];
        lanes[place] = lane;
    }
}

/* All go side by side until the shortest ends, then the rest likewise. One alone is best serial. */
static void encrypt(const struct lea_backend *backend, const struct lea_key *key,
                    struct lea_lane *lanes, size_t count)
{
    size_t done = 0;

    sort_longest_first(lanes, count);
    for (; count > 1 && done < lanes->size; count--) {
        const size_t end = lanes[count - 1].size;

        if (done < end)
            backend->cbc_encrypt_lanes(key, lanes, done, count, end);
        done = end;
    }
    if (done < lanes->size)
        backend->cbc_encrypt(key, lanes->out + done, lanes->in + done,
                             (lanes->size - done) / LEA_BLOCK_SIZE, lanes->chain);
}

/* Finishes a message whose blocks have been through the cipher, at `decrypted`. */
static LEA_NOINLINE_IF_TIGHT void unchain(const struct lea_lane *lane, const uint8_t *decrypted)
{
    const uint8_t *in = lane->in;
    uint8_t *out = lane->out;
    uint8_t *chain = lane->chain;
    size_t at = lane->size - LEA_BLOCK_SIZE;
    uint8_t last[LEA_BLOCK_SIZE];

    /* Backwards, so that in place each block of ciphertext outlives its use. */
    memcpy(last, in + at, sizeof last);
    for (; at != 0; at -= LEA_BLOCK_SIZE)
        lea_xor_block(out + at, decrypted + at, in + at - LEA_BLOCK_SIZE);
    lea_xor_block(out, decrypted, chain);
    memcpy(chain, last, sizeof last);
    if (LEA_32_BIT)
        lea_clear_registers();
}

/*
 * Decrypts as many short messages as the pool holds, and the long ones among them. Says how many.
 */
static size_t decrypt_some(const struct lea_backend *backend, const struct lea_key *key,
                           const struct lea_lane *lanes, size_t count)
{
    _Alignas(64) uint8_t pool[LEA_POOL_SIZE];
    size_t used = 0;
    size_t taken = 0;

    for (; taken < count; taken++) {
        const uint8_t *in = lanes[taken].in;
        const size_t size = lanes[taken].size;

        if (size >= LEA_UNPOOLED_SIZE) {
            backend->cbc_decrypt(key, lanes[taken].out, in, size / LEA_BLOCK_SIZE,
                                 lanes[taken].chain);
            continue;
        }
        if (size > sizeof pool - used)
            break;
        lea_copy_blocks(pool + used, in, size);
        used += size;
    }
    lea_crypt_pool(backend, key, false, pool, used);
    for (size_t i = 0, at = 0; i < taken; i++) {
        if (lanes[i].size != 0 && lanes[i].size < LEA_UNPOOLED_SIZE) {
            unchain(&lanes[i], pool + at);
            at += lanes[i].size;
        }
    }
    lea_wipe(pool, used);
    return taken;
}

void lea_cbc_crypt_lanes(const struct lea_backend *backend, const struct lea_key *key,
                         bool encrypting, struct lea_lane *lanes, size_t count)
{
    if (count == 0)
        return;
    if (encrypting)
        encrypt(backend, key, lanes, count);
    else
        for (size_t done = 0; done < count;)
            done += decrypt_some(backend, key, lanes + done, count - done);
}
