#include "modes/cbc_units.h"

#include "modes/buffers.h"
#include "modes/cbc_lanes.h"

/* The units in one call of a kernel. The widest passes are 24 and 64 lanes. */
#define RUN_UNITS ((size_t)64)

static void encrypt_run(const struct lea_block_mode *mode, const uint8_t *ivs, size_t unit_size,
                        uint8_t *out, const uint8_t *in, size_t units)
{
    uint8_t chains[RUN_UNITS][LEA_BLOCK_SIZE];
    struct lea_lane lanes[RUN_UNITS];

    memcpy(chains, ivs, units * LEA_BLOCK_SIZE);
    for (size_t i = 0; i < units; i++)
        lanes[i] = (struct lea_lane){in + i * unit_size, out + i * unit_size, chains[i], unit_size};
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
    in = lea_untangle(out, in, units * unit_size);
    for (size_t first = 0; first < units; first += RUN_UNITS) {
        const size_t offset = first * unit_size;

        (mode->encrypting ? encrypt_run : decrypt_run)(mode, ivs + first * LEA_BLOCK_SIZE,
                                                       unit_size, out + offset, in + offset,
                                                       lea_min(units - first, RUN_UNITS));
    }
}
