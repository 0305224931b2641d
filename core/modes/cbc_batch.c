#include "modes/cbc_batch.h"

#include "modes/buffers.h"
#include "modes/cbc_lanes.h"
#include "modes/padding.h"

void lea_cbc_batch_start(struct lea_cbc_batch *batch, const uint8_t *const *ivs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        memcpy(batch->messages[i].chain, ivs[i], LEA_BLOCK_SIZE);
        batch->messages[i].held_size = 0;
    }
}

/*
 * Holds what lies past the `ready` bytes, and returns those in one piece, as a kernel takes them.
 */
static __attribute__((noinline)) const uint8_t *
line_up(struct lea_cbc_message *message, uint8_t *out, size_t ready, const uint8_t *in, size_t size)
{
    const size_t held = message->held_size;
    const size_t taken = ready - held;
    uint8_t rest[LEA_BLOCK_SIZE];

    message->held_size = size - taken;
    if (held == 0) {
        memcpy(message->held, in + taken, size - taken);
        return lea_resolve_overlap(out, in, ready);
    }
    if (size != 0) {
        memcpy(rest, in + taken, size - taken);
        memmove(out + held, in, taken);
    }
    memcpy(out, message->held, held);
    memcpy(message->held, rest, size - taken);
    lea_wipe(rest, sizeof rest);
    return out;
}

enum lea_status lea_cbc_batch_update(struct lea_cbc_batch *batch, const struct lea_block_mode *mode,
                                     bool padded, const struct lea_pieces *pieces)
{
    /* Until a byte follows it, any block may be the one with the padding. */
    const size_t reserve = padded && !mode->encrypting ? 1 : 0;
    const struct lea_pieces given = *pieces;
    struct lea_lane lanes[LEA_BATCH_MAX_MESSAGES];
    size_t count = 0;

    for (size_t i = 0; i < given.count; i++) {
        const size_t total = batch->messages[i].held_size + given.size[i];

        if (total < given.size[i] || lea_ready_size(total, reserve) > given.capacity[i])
            return LEA_OUTPUT_TOO_SMALL;
    }
    for (size_t i = 0; i < given.count; i++) {
        struct lea_cbc_message *message = &batch->messages[i];
        const size_t size = given.size[i];
        const size_t ready = lea_ready_size(message->held_size + size, reserve);
        uint8_t *out = given.out[i];

        if (ready != 0) {
            const uint8_t *in = message->held_size == 0 && ready == size
                                    ? lea_resolve_overlap(out, given.in[i], size)
                                    : line_up(message, out, ready, given.in[i], size);

            lanes[count++] = (struct lea_lane){in, out, message->chain, ready};
        } else if (size != 0) {
            memcpy(message->held + message->held_size, given.in[i], size);
            message->held_size += size;
        }
        given.written[i] = ready;
    }
    lea_cbc_crypt_lanes(mode->backend, &mode->key, mode->encrypting, lanes, count);
    return LEA_OK;
}

/* Processes, in place, every held block that is whole or is to be padded. */
static void crypt_last_blocks(struct lea_cbc_message *messages, size_t message_count,
                              const struct lea_block_mode *mode, bool pads)
{
    struct lea_lane lanes[LEA_BATCH_MAX_MESSAGES];
    size_t count = 0;

    for (struct lea_cbc_message *each = messages; each < messages + message_count; each++) {
        if (pads) {
            const size_t missing = LEA_BLOCK_SIZE - each->held_size;

            memset(each->held + each->held_size, (int)missing, missing);
            each->held_size = LEA_BLOCK_SIZE;
        }
        if (each->held_size == LEA_BLOCK_SIZE)
            lanes[count++] = (struct lea_lane){each->held, each->held, each->chain, LEA_BLOCK_SIZE};
    }
    lea_cbc_crypt_lanes(mode->backend, &mode->key, mode->encrypting, lanes, count);
}

/* Cuts a processed last block to what is to be written. */
static enum lea_status trim(struct lea_cbc_message *message, bool unpads)
{
    const size_t size = message->held_size;

    message->held_size = 0;
    if (size != LEA_BLOCK_SIZE)
        return size == 0 && !unpads ? LEA_OK : LEA_PARTIAL_BLOCK;

    const size_t padding = unpads ? lea_measure_padding(message->held) : 0;

    if (unpads && padding == 0)
        return LEA_BAD_PADDING;
    message->held_size = size - padding;
    return LEA_OK;
}

static bool holds_nothing(const struct lea_cbc_batch *batch, size_t count)
{
    size_t held = 0;

    for (size_t i = 0; i < count; i++)
        held |= batch->messages[i].held_size;
    return held == 0;
}

/* It works on a copy, since only the result shows how much room a padded message needs. */
enum lea_status lea_cbc_batch_final(struct lea_cbc_batch *batch, const struct lea_block_mode *mode,
                                    bool padded, const struct lea_pieces *pieces,
                                    lea_message_set *failed)
{
    const size_t count = pieces->count;
    struct lea_cbc_message ends[LEA_BATCH_MAX_MESSAGES];
    enum lea_status result = LEA_OK;
    lea_message_set bad = 0;
    bool fits = true;

    if (!padded && holds_nothing(batch, count))
        return LEA_OK;
    lea_copy_secret(ends, batch->messages, count * sizeof *ends);
    crypt_last_blocks(ends, count, mode, padded && mode->encrypting);
    for (size_t i = 0; i < count; i++) {
        const enum lea_status status = trim(&ends[i], padded && !mode->encrypting);

        result = result == LEA_OK ? status : result;
        bad |= (lea_message_set)(status != LEA_OK) << i;
        fits = fits && ends[i].held_size <= pieces->capacity[i];
    }
    for (size_t i = 0; fits && i < count; i++) {
        if (ends[i].held_size != 0)
            memcpy(pieces->out[i], ends[i].held, ends[i].held_size);
        pieces->written[i] = ends[i].held_size;
    }
    lea_wipe(ends, count * sizeof *ends);
    if (!fits)
        return LEA_OUTPUT_TOO_SMALL;
    *failed = bad;
    return result;
}
