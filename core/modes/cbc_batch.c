#include "modes/cbc_batch.h"

#include "modes/buffers.h"
#include "modes/cbc_lanes.h"
#include "modes/padding.h"

void lea_cbc_batch_start(struct lea_cbc_batch *batch, const uint8_t *const *ivs, size_t count)
{
    memset(batch->held_sizes, 0, sizeof batch->held_sizes);
    for (size_t i = 0; i < count; i++)
        memcpy(batch->chains[i], ivs[i], LEA_BLOCK_SIZE);
}

static bool holds_nothing(const struct lea_cbc_batch *batch)
{
    uint64_t sizes = 0;

    for (size_t i = 0; i < sizeof batch->held_sizes; i += sizeof sizes)
        sizes |= lea_load_le64(batch->held_sizes + i);
    return sizes == 0;
}

/*
 * Puts a message's held bytes and the start of its `size` new ones together in the lane's output,
 * and holds the rest.
 */
static void join(uint8_t *held, size_t held_size, struct lea_lane *lane, size_t size)
{
    if (lane->size == 0) {
        lea_copy_few(held + held_size, lane->in, size);
        return;
    }

    const size_t taken = lane->size - held_size;
    uint8_t rest[LEA_BLOCK_SIZE] = {0};

    if (size != 0) {
        lea_copy_few(rest, lane->in + taken, size - taken);
        memmove(lane->out + held_size, lane->in, taken);
    }
    lea_copy_few(lane->out, held, held_size);
    lea_copy_few(held, rest, sizeof rest);
    lea_wipe(rest, sizeof rest);
    lane->in = lane->out;
}

/*
 * Gives each lane its blocks in one piece, as a kernel takes them, and holds the input after them.
 * The usual call is a batch's first, with nothing held yet.
 */
static void line_up(struct lea_cbc_batch *batch, struct lea_lane *lanes, const size_t *sizes,
                    size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t held_size = batch->held_sizes[i];
        const size_t size = sizes[i];
        const struct lea_lane lane = lanes[i];

        batch->held_sizes[i] = (uint8_t)(held_size + size - lane.size);
        if (held_size != 0) {
            join(batch->held[i], held_size, &lanes[i], size);
        } else if (size != 0) {
            lea_copy_few(batch->held[i], lane.in + lane.size, size - lane.size);
            lanes[i].in = lea_resolve_overlap(lane.out, lane.in, lane.size);
        }
    }
}

enum lea_status lea_cbc_batch_update(struct lea_cbc_batch *batch, const struct lea_block_mode *mode,
                                     bool padded, const struct lea_pieces *pieces)
{
    /* Until a byte follows it, any block may be the one with the padding. */
    const size_t reserve = padded && !mode->encrypting ? 1 : 0;
    const struct lea_pieces given = *pieces;
    const size_t count = pieces->count;
    struct lea_lane lanes[LEA_BATCH_MAX_MESSAGES];
    size_t untidy = !holds_nothing(batch); /* not 0 if any lane's input needs lining up */

    for (size_t i = 0; i < count; i++) {
        const size_t size = given.size[i];
        const size_t total = batch->held_sizes[i] + size;
        const struct lea_lane lane = {given.in[i], given.out[i], batch->chains[i],
                                      lea_ready_size(total, reserve)};

        if (total < size || lane.size > given.capacity[i])
            return LEA_OUTPUT_TOO_SMALL;
        untidy |= lane.size ^ size;
        if (lane.in != lane.out && lea_overlap(lane.out, size, lane.in, size))
            untidy = 1;
        lanes[i] = lane;
    }
    if (untidy != 0)
        line_up(batch, lanes, given.size, count);
    for (size_t i = 0; i < count; i++)
        given.written[i] = lanes[i].size;
    lea_cbc_crypt_lanes(mode->backend, &mode->key, mode->encrypting, lanes, count);
    return LEA_OK;
}

typedef uint8_t last_blocks[LEA_BATCH_MAX_MESSAGES][LEA_BLOCK_SIZE];

/*
 * Encrypts or decrypts each message's held block into `last`. With one block each, the messages
 * can share a call to the ECB kernel. A message that holds less gets a result that nobody uses.
 */
static LEA_NOINLINE_IF_TIGHT void crypt_last_blocks(last_blocks last,
                                                    const struct lea_cbc_batch *batch,
                                                    const struct lea_block_mode *mode, size_t count)
{
    if (count == 0)
        return;
    if (mode->encrypting) {
        for (size_t i = 0; i < count; i++)
            lea_xor_block(last[i], batch->held[i], batch->chains[i]);
        lea_crypt_pool(mode->backend, &mode->key, true, *last, count * LEA_BLOCK_SIZE);
    } else {
        for (size_t i = 0; i < count; i++)
            memcpy(last[i], batch->held[i], LEA_BLOCK_SIZE);
        lea_crypt_pool(mode->backend, &mode->key, false, *last, count * LEA_BLOCK_SIZE);
        for (size_t i = 0; i < count; i++)
            lea_xor_block(last[i], last[i], batch->chains[i]);
    }
    if (LEA_32_BIT)
        lea_clear_registers();
}

/* Every message gets one more block. It is ciphertext, so nothing needs wiping. */
static enum lea_status add_padding(struct lea_cbc_batch *batch, const struct lea_block_mode *mode,
                                   const struct lea_pieces *pieces)
{
    const struct lea_pieces given = *pieces;
    _Alignas(64) last_blocks last;

    for (size_t i = 0; i < given.count; i++) {
        if (given.capacity[i] < LEA_BLOCK_SIZE)
            return LEA_OUTPUT_TOO_SMALL;
        lea_pad(batch->held[i], batch->held_sizes[i]);
    }
    crypt_last_blocks(last, batch, mode, given.count);
    for (size_t i = 0; i < given.count; i++) {
        memcpy(given.out[i], last[i], LEA_BLOCK_SIZE);
        given.written[i] = LEA_BLOCK_SIZE;
    }
    return LEA_OK;
}

/* Sets `*size` to how much of a message's processed last block is to be written. */
static enum lea_status measure_ending(const uint8_t *last, size_t held_size, bool unpads,
                                      size_t *size)
{
    *size = 0;
    if (held_size != LEA_BLOCK_SIZE)
        return held_size == 0 && !unpads ? LEA_OK : LEA_PARTIAL_BLOCK;

    const size_t padding = unpads ? lea_measure_padding(last) : 0;

    if (unpads && padding == 0)
        return LEA_BAD_PADDING;
    *size = LEA_BLOCK_SIZE - padding;
    return LEA_OK;
}

/* Nothing is written until the results show that every output has enough room. */
static enum lea_status finish_held_blocks(const struct lea_cbc_batch *batch,
                                          const struct lea_block_mode *mode, bool unpads,
                                          const struct lea_pieces *pieces, lea_message_set *failed)
{
    const struct lea_pieces given = *pieces;
    _Alignas(64) last_blocks last;
    size_t sizes[LEA_BATCH_MAX_MESSAGES];
    enum lea_status result = LEA_OK;
    lea_message_set bad = 0;
    bool fits = true;

    crypt_last_blocks(last, batch, mode, given.count);
    for (size_t i = 0; i < given.count; i++) {
        const enum lea_status status =
            measure_ending(last[i], batch->held_sizes[i], unpads, &sizes[i]);

        result = result == LEA_OK ? status : result;
        bad |= (lea_message_set)(status != LEA_OK) << i;
        fits = fits && sizes[i] <= given.capacity[i];
    }
    for (size_t i = 0; fits && i < given.count; i++) {
        lea_copy_few(given.out[i], last[i], sizes[i]);
        given.written[i] = sizes[i];
    }
    lea_wipe(last, given.count * LEA_BLOCK_SIZE);
    if (!fits)
        return LEA_OUTPUT_TOO_SMALL;
    *failed = bad;
    return result;
}

enum lea_status lea_cbc_batch_final(struct lea_cbc_batch *batch, const struct lea_block_mode *mode,
                                    bool padded, const struct lea_pieces *pieces,
                                    lea_message_set *failed)
{
    if (padded && mode->encrypting)
        return add_padding(batch, mode, pieces);
    if (!padded && holds_nothing(batch))
        return LEA_OK;
    return finish_held_blocks(batch, mode, padded, pieces, failed);
}
