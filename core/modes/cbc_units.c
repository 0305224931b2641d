#include "modes/cbc_units.h"

#include "modes/buffers.h"
#include "modes/cbc_lanes.h"

/* The units in one call of a kernel. The widest passes are 24 and 64 lanes. */
#define RUN_UNITS ((size_t)64)

/*
 * Addresses that are a multiple of 4 KiB apart share a set of the cache, which holds about eight.
 * So lanes through such units would evict each other's lines, and run at half the speed or less. To
 * spread them over the sets, they get head starts of different numbers of lines.
 */
#define CROWDING_STRIDE ((size_t)2048)
#define HEAD_STARTS ((size_t)8)
#define LINE_SIZE ((size_t)64)
#define LONGEST_HEAD_START ((HEAD_STARTS - 1) * LINE_SIZE)

/* Where a stage of a unit begins: its head start, what all do side by side, the rest, its end. */
static size_t stage_offset(size_t stage, size_t unit, size_t unit_size)
{
    const size_t head_start = unit % HEAD_STARTS * LINE_SIZE;
    const size_t offsets[] = {0, head_start, head_start + unit_size - LONGEST_HEAD_START,
                              unit_size};

    return offsets[stage];
}

static void encrypt_staggered(const struct lea_block_mode *mode, const struct lea_lane *whole,
                              size_t units)
{
    struct lea_lane lanes[RUN_UNITS];

    for (size_t stage = 0; stage < 3; stage++) {
        size_t count = 0;

        for (size_t i = 0; i < units; i++) {
            const size_t from = stage_offset(stage, i, whole->size);
            const size_t to = stage_offset(stage + 1, i, whole->size);

            if (from != to)
                lanes[count++] = (struct lea_lane){whole[i].in + from, whole[i].out + from,
                                                   whole[i].chain, to - from};
        }
        lea_cbc_crypt_lanes(mode->backend, &mode->key, true, lanes, count);
    }
}

static void encrypt_run(const struct lea_block_mode *mode, const uint8_t *ivs, size_t unit_size,
                        uint8_t *out, const uint8_t *in, size_t units)
{
    uint8_t chains[RUN_UNITS][LEA_BLOCK_SIZE];
    struct lea_lane lanes[RUN_UNITS];

    memcpy(chains, ivs, units * LEA_BLOCK_SIZE);
    for (size_t i = 0; i < units; i++)
        lanes[i] = (struct lea_lane){in + i * unit_size, out + i * unit_size, chains[i], unit_size};
    if (unit_size % CROWDING_STRIDE == 0 && units > HEAD_STARTS)
        encrypt_staggered(mode, lanes, units);
    else
        lea_cbc_crypt_lanes(mode->backend, &mode->key, true, lanes, units);
    lea_wipe(chains, units * LEA_BLOCK_SIZE);
}

/*
 * Decrypts the units as one message. That chains each first block to the unit before, so it is then
 * corrected by the difference between that unit's last block and its own IV.
 */
static void decrypt_run(const struct lea_block_mode *mode, const uint8_t *ivs, size_t unit_size,
                        uint8_t *out, const uint8_t *in, size_t units)
{
    uint8_t differences[RUN_UNITS][LEA_BLOCK_SIZE];
    uint8_t *chain = differences[0];

    memcpy(chain, ivs, LEA_BLOCK_SIZE);
    for (size_t i = 1; i < units; i++)
        lea_xor_block(differences[i], in + i * unit_size - LEA_BLOCK_SIZE,
                      ivs + i * LEA_BLOCK_SIZE);
    mode->backend->cbc_decrypt(&mode->key, out, in, units * unit_size / LEA_BLOCK_SIZE, chain);
    for (size_t i = 1; i < units; i++)
        lea_xor_bytes(out + i * unit_size, out + i * unit_size, differences[i], LEA_BLOCK_SIZE);
    lea_wipe(differences, units * LEA_BLOCK_SIZE);
}

void lea_cbc_crypt_units(const struct lea_block_mode *mode, const uint8_t *ivs, size_t unit_size,
                         uint8_t *out, const uint8_t *in, size_t units)
{
    in = lea_resolve_overlap(out, in, units * unit_size);
    for (size_t first = 0; first < units; first += RUN_UNITS) {
        const size_t offset = first * unit_size;

        (mode->encrypting ? encrypt_run : decrypt_run)(mode, ivs + first * LEA_BLOCK_SIZE,
                                                       unit_size, out + offset, in + offset,
                                                       lea_min(units - first, RUN_UNITS));
    }
}
