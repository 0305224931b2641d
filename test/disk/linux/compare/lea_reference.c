/*
 * The bare LEA block cipher, as a module for the test's guest kernel. The kernel's own templates
 * supply the modes. It follows the standard word by word and shares nothing with the
 * product, so that a mistake in one can't hide in the other.
 *
 * SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
 */
#include <crypto/algapi.h>
#include <linux/bitops.h>
#include <linux/module.h>

struct schedule {
    unsigned rounds;
    u32 keys[32][6];
};

static void load_words(u32 *words, const u8 *bytes, unsigned count)
{
    memcpy(words, bytes, 4 * count);
    le32_to_cpu_array(words, count);
}

static void store_block(u8 *bytes, u32 *words)
{
    cpu_to_le32_array(words, 4);
    memcpy(bytes, words, 16);
}

static int set_key(struct crypto_tfm *tfm, const u8 *key, unsigned length)
{
    static const u32 delta[] = {0xc3efe9db, 0x44626b02, 0x79e27c8a, 0x78df30ec,
                                0x715ea49e, 0xc785da0a, 0xe04ef22a, 0xe5c40957};
    static const u8 rotation[] = {1, 3, 6, 11, 13, 17};
    static const u8 spread_of_128[] = {0, 1, 2, 1, 3, 1};
    struct schedule *schedule = crypto_tfm_ctx(tfm);
    const unsigned words = length / 4, updated = min(words, 6u);
    u32 state[8], fresh[6];
    unsigned round, i;

    if (length != 16 && length != 24 && length != 32)
        return -EINVAL;
    load_words(state, key, words);
    schedule->rounds = 16 + 2 * words;
    for (round = 0; round < schedule->rounds; round++) {
        for (i = 0; i < updated; i++) {
            u32 *word = &state[(updated * round + i) % words];

            *word = rol32(*word + rol32(delta[round % words], (round + i) % 32), rotation[i]);
            fresh[i] = *word;
        }
        for (i = 0; i < 6; i++)
            schedule->keys[round][i] = fresh[words == 4 ? spread_of_128[i] : i];
    }
    memzero_explicit(state, sizeof state);
    memzero_explicit(fresh, sizeof fresh);
    return 0;
}

static void encrypt(struct crypto_tfm *tfm, u8 *out, const u8 *in)
{
    const struct schedule *schedule = crypto_tfm_ctx(tfm);
    unsigned round;
    u32 x[4];

    load_words(x, in, 4);
    for (round = 0; round < schedule->rounds; round++) {
        const u32 *key = schedule->keys[round], first = x[0];

        x[0] = rol32((x[0] ^ key[0]) + (x[1] ^ key[1]), 9);
        x[1] = ror32((x[1] ^ key[2]) + (x[2] ^ key[3]), 5);
        x[2] = ror32((x[2] ^ key[4]) + (x[3] ^ key[5]), 3);
        x[3] = first;
    }
    store_block(out, x);
}

static void decrypt(struct crypto_tfm *tfm, u8 *out, const u8 *in)
{
    const struct schedule *schedule = crypto_tfm_ctx(tfm);
    unsigned round = schedule->rounds;
    u32 x[4], y[4];

    load_words(x, in, 4);
    while (round-- > 0) {
        const u32 *key = schedule->keys[round];

        memcpy(y, x, sizeof y);
        x[0] = y[3];
        x[1] = (ror32(y[0], 9) - (x[0] ^ key[0])) ^ key[1];
        x[2] = (rol32(y[1], 5) - (x[1] ^ key[2])) ^ key[3];
        x[3] = (rol32(y[2], 3) - (x[2] ^ key[4])) ^ key[5];
    }
    store_block(out, x);
}

static struct crypto_alg lea = {
    .cra_name = "reference",
    .cra_driver_name = "reference-generic",
    .cra_flags = CRYPTO_ALG_TYPE_CIPHER,
    .cra_blocksize = 16,
    .cra_ctxsize = sizeof(struct schedule),
    .cra_module = THIS_MODULE,
    .cra_cipher = {.cia_min_keysize = 16,
                   .cia_max_keysize = 32,
                   .cia_setkey = set_key,
                   .cia_encrypt = encrypt,
                   .cia_decrypt = decrypt},
};

static int __init add_lea(void)
{
    return crypto_register_alg(&lea);
}
module_init(add_lea);

MODULE_DESCRIPTION("The LEA block cipher, for tests");
MODULE_LICENSE("Dual BSD/GPL");
