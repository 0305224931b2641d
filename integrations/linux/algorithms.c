/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/*
 * A context holds keys alone, since requests share it. Linux wipes it when it frees it.
 */
#include "algorithms.h"

#include <crypto/algapi.h>
#include <crypto/internal/skcipher.h>
#include <crypto/scatterwalk.h>
#include <crypto/xts.h>
#include <linux/module.h>

#include "modes/buffers.h"
#include "modes/counter.h"
#include "modes/xts_stealing.h"
#include "simd.h"

#define MIN_KEY_SIZE 16

/* Linux promises a context less alignment than a key needs. */
#define CONTEXT_SIZE(keys) ((keys) * sizeof(struct lea_key) + __alignof__(struct lea_key) - 1)

/* The data key, and for XTS the tweak key after it. */
static struct lea_key *keys_of(struct crypto_tfm *tfm)
{
    return PTR_ALIGN((struct lea_key *)crypto_tfm_ctx(tfm), __alignof__(struct lea_key));
}

static bool is_key_size(unsigned int size)
{
    return size == 16 || size == 24 || size == 32;
}

static int set_key(struct crypto_tfm *tfm, const u8 *key, unsigned int size)
{
    if (!is_key_size(size))
        return -EINVAL;
    lea_set_key(keys_of(tfm), key, size);
    return 0;
}

static int set_mode_key(struct crypto_skcipher *mode, const u8 *key, unsigned int size)
{
    return set_key(crypto_skcipher_tfm(mode), key, size);
}

static int set_xts_key(struct crypto_skcipher *mode, const u8 *key, unsigned int size)
{
    const int error = xts_verify_key(mode, key, size) ?: set_mode_key(mode, key, size / 2);

    if (error == 0)
        lea_set_encrypt_key(keys_of(crypto_skcipher_tfm(mode)) + 1, key + size / 2, size / 2);
    return error;
}

static void encrypt_block(struct crypto_tfm *tfm, u8 *out, const u8 *in)
{
    lea_fastest->encrypt_block(keys_of(tfm), out, in);
}

static void decrypt_block(struct crypto_tfm *tfm, u8 *out, const u8 *in)
{
    lea_fastest->decrypt_block(keys_of(tfm), out, in);
}

/* A contiguous piece of a request, of at most a page. All but the last are whole blocks. */
struct step {
    const struct lea_key *key;
    bool encrypting;
    u8 *state; /* the IV, the counter or the encrypted tweak */
    u8 *out;
    const u8 *in;
    size_t size;
};

typedef void step_work(const struct lea_backend *backend, void *step);

static struct step first_step(struct skcipher_request *request, bool encrypting, u8 *state)
{
    return (struct step){
        .key = keys_of(request->base.tfm), .encrypting = encrypting, .state = state};
}

enum walk_options {
    SERIAL = 1,             /* the work needs no vector registers */
    PARTIAL_LAST_BLOCK = 2, /* it takes any length; otherwise, the walk refuses what is left */
};

static __always_inline int walk_request(struct skcipher_request *request, struct step *step,
                                        step_work *work, unsigned int options)
{
    struct skcipher_walk walk;
    int error = skcipher_walk_virt(&walk, request, false);

    while (walk.nbytes != 0) {
        const bool takes_all = (options & PARTIAL_LAST_BLOCK) && walk.nbytes == walk.total;

        step->out = walk.dst.virt.addr;
        step->in = walk.src.virt.addr;
        step->size = takes_all ? walk.nbytes : lea_round_down_to_blocks(walk.nbytes);
        if (options & SERIAL)
            work(lea_fastest, step);
        else
            lea_with_simd(work, step);
        error = skcipher_walk_done(&walk, walk.nbytes - step->size);
    }
    return error;
}

static void ecb_step(const struct lea_backend *backend, void *job)
{
    const struct step *step = job;
    lea_ecb_kernel *kernel = step->encrypting ? backend->ecb_encrypt : backend->ecb_decrypt;

    kernel(step->key, step->out, step->in, step->size / LEA_BLOCK_SIZE);
}

static void cbc_step(const struct lea_backend *backend, void *job)
{
    const struct step *step = job;
    lea_mode_kernel *kernel = step->encrypting ? backend->cbc_encrypt : backend->cbc_decrypt;

    kernel(step->key, step->out, step->in, step->size / LEA_BLOCK_SIZE, step->state);
}

static void ctr_step(const struct lea_backend *backend, void *job)
{
    const struct step *step = job;
    const size_t whole = lea_round_down_to_blocks(step->size);
    u8 keystream[LEA_BLOCK_SIZE];

    if (whole != 0)
        lea_ctr128(backend, step->key, step->out, step->in, whole / LEA_BLOCK_SIZE, step->state);
    if (whole != step->size) {
        backend->encrypt_block(step->key, keystream, step->state);
        lea_increment(step->state, LEA_BLOCK_SIZE);
        lea_xor_bytes(step->out + whole, step->in + whole, keystream, step->size - whole);
        memzero_explicit(keystream, sizeof keystream);
    }
}

static void xts_step(const struct lea_backend *backend, void *job)
{
    const struct step *step = job;
    lea_mode_kernel *kernel = step->encrypting ? backend->xts_encrypt : backend->xts_decrypt;

    kernel(step->key, step->out, step->in, step->size / LEA_BLOCK_SIZE, step->state);
}

static int ecb_crypt(struct skcipher_request *request, bool encrypting)
{
    struct step step = first_step(request, encrypting, NULL);

    return walk_request(request, &step, ecb_step, 0);
}

static int cbc_crypt(struct skcipher_request *request, bool encrypting)
{
    struct step step = first_step(request, encrypting, request->iv);

    return walk_request(request, &step, cbc_step, encrypting ? SERIAL : 0);
}

static int ctr_crypt(struct skcipher_request *request, bool encrypting)
{
    struct step step = first_step(request, encrypting, request->iv);

    return walk_request(request, &step, ctr_step, PARTIAL_LAST_BLOCK);
}

/*
 * The last two blocks may lie in any number of pieces, so they go through a buffer, and the rest as
 * a request of its own. They are too few to be worth the vector registers.
 */
static noinline int xts_steal(struct skcipher_request *request, struct step *step)
{
    const unsigned int end_size = LEA_BLOCK_SIZE + request->cryptlen % LEA_BLOCK_SIZE;
    const unsigned int start_size = request->cryptlen - end_size;
    struct skcipher_request start = *request;
    u8 end[2 * LEA_BLOCK_SIZE];

    start.cryptlen = start_size;

    const int error = walk_request(&start, step, xts_step, 0);

    if (error != 0)
        return error;
    scatterwalk_map_and_copy(end, request->src, start_size, end_size, false);
    lea_xts_crypt_and_steal(lea_portable, step->key, step->encrypting, step->state, end, end,
                            end_size);
    scatterwalk_map_and_copy(end, request->dst, start_size, end_size, true);
    memzero_explicit(end, sizeof end);
    return 0;
}

static int xts_crypt(struct skcipher_request *request, bool encrypting)
{
    u8 tweak[LEA_BLOCK_SIZE];
    struct step step = first_step(request, encrypting, tweak);

    if (request->cryptlen < LEA_BLOCK_SIZE)
        return -EINVAL;
    lea_fastest->encrypt_block(step.key + 1, tweak, request->iv);

    const int error = request->cryptlen % LEA_BLOCK_SIZE == 0
                          ? walk_request(request, &step, xts_step, 0)
                          : xts_steal(request, &step);

    memzero_explicit(tweak, sizeof tweak);
    return error;
}

#define DEFINE_DIRECTIONS(mode)                                                                    \
    static int mode##_encrypt(struct skcipher_request *request)                                    \
    {                                                                                              \
        return mode##_crypt(request, true);                                                        \
    }                                                                                              \
    static int mode##_decrypt(struct skcipher_request *request)                                    \
    {                                                                                              \
        return mode##_crypt(request, false);                                                       \
    }                                                                                              \
    MODULE_ALIAS_CRYPTO(#mode "(lea)")

DEFINE_DIRECTIONS(ecb);
DEFINE_DIRECTIONS(cbc);
DEFINE_DIRECTIONS(ctr);
DEFINE_DIRECTIONS(xts);
MODULE_ALIAS_CRYPTO("lea");

/* An instance of a template has the priority of what it is made from, and wins a tie. */
enum {
    CIPHER_PRIORITY = 200,
    ECB_PRIORITY = 300,
    MODE_PRIORITY = 400,
};

static struct crypto_alg cipher = {
    .cra_name = "lea",
    .cra_driver_name = "lea-scalar",
    .cra_priority = CIPHER_PRIORITY,
    .cra_flags = CRYPTO_ALG_TYPE_CIPHER,
    .cra_blocksize = LEA_BLOCK_SIZE,
    .cra_ctxsize = CONTEXT_SIZE(1),
    .cra_module = THIS_MODULE,
    .cra_u.cipher =
        {
            .cia_min_keysize = MIN_KEY_SIZE,
            .cia_max_keysize = LEA_MAX_KEY_SIZE,
            .cia_setkey = set_key,
            .cia_encrypt = encrypt_block,
            .cia_decrypt = decrypt_block,
        },
};

#define MODE(mode, priority, keys, set, block_size, iv_size)                                       \
    {                                                                                              \
        .base.cra_name = #mode "(lea)", .base.cra_priority = (priority),                           \
        .base.cra_blocksize = (block_size), .base.cra_ctxsize = CONTEXT_SIZE(keys),                \
        .base.cra_module = THIS_MODULE, .min_keysize = MIN_KEY_SIZE * (keys),                      \
        .max_keysize = LEA_MAX_KEY_SIZE * (keys), .ivsize = (iv_size),                             \
        .chunksize = LEA_BLOCK_SIZE, .setkey = (set), .encrypt = mode##_encrypt,                   \
        .decrypt = mode##_decrypt,                                                                 \
    }

static struct skcipher_alg modes[] = {
    MODE(ecb, ECB_PRIORITY, 1, set_mode_key, LEA_BLOCK_SIZE, 0),
    MODE(cbc, MODE_PRIORITY, 1, set_mode_key, LEA_BLOCK_SIZE, LEA_BLOCK_SIZE),
    MODE(ctr, MODE_PRIORITY, 1, set_mode_key, 1, LEA_BLOCK_SIZE),
    MODE(xts, MODE_PRIORITY, 2, set_xts_key, LEA_BLOCK_SIZE, LEA_BLOCK_SIZE),
};

int __init lea_register_algorithms(void)
{
    /* /proc/crypto then shows the back end, as in xts-lea-avx2. */
    for (size_t i = 0; i < ARRAY_SIZE(modes); i++)
        scnprintf(modes[i].base.cra_driver_name, CRYPTO_MAX_ALG_NAME, "%.3s-lea-%s",
                  modes[i].base.cra_name, lea_fastest->name);

    int error = crypto_register_alg(&cipher);

    if (error != 0)
        return error;
    error = crypto_register_skciphers(modes, ARRAY_SIZE(modes));
    if (error != 0)
        crypto_unregister_alg(&cipher);
    return error;
}

void __exit lea_unregister_algorithms(void)
{
    crypto_unregister_skciphers(modes, ARRAY_SIZE(modes));
    crypto_unregister_alg(&cipher);
}
