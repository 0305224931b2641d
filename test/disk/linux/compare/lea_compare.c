/*
 * Loading this module gives two skciphers the same seeded random requests, and logs one line of
 * counts. `ours` gets them in scattered pieces and in every context, and `theirs` in one piece.
 *
 * SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
 */
#include <asm/simd.h>
#include <crypto/skcipher.h>
#include <linux/module.h>
#include <linux/scatterlist.h>
#include <linux/slab.h>
#ifdef CONFIG_X86
#include <asm/fpu/api.h>
#endif

enum {
    BLOCK = 16,
    MAX_KEY = 64,
    MAX_TEXT = 9000,
    MAX_PIECES = 8,
    MAX_GAP = 40
};
enum {
    ROOM = MAX_TEXT + (MAX_PIECES + 1) * MAX_GAP
};
enum context {
    PREEMPTIBLE,
    SOFTIRQS_OFF,
    WITHOUT_SIMD,
    CONTEXTS
};

static char *ours, *theirs;
static unsigned long seed;
static unsigned cases;
module_param(ours, charp, 0);
module_param(theirs, charp, 0);
module_param(seed, ulong, 0);
module_param(cases, uint, 0);

/* Pieces of a text, with gaps between them that must stay as they are. */
struct scattered {
    struct scatterlist list[MAX_PIECES];
    u8 bytes[ROOM];
};

struct trial {
    struct skcipher_request *ours, *theirs;
    struct scattered source, destination;
    u8 text[MAX_TEXT], expected[ROOM], source_before[ROOM];
    unsigned accepted, without_simd;
    bool clobbered;
};

static u32 below(u32 limit)
{
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return (seed >> 32) * limit >> 32;
}

static void fill(u8 *bytes, unsigned length)
{
    while (length-- > 0)
        *bytes++ = below(256);
}

static bool is_mode(const char *mode)
{
    return strncmp(theirs, mode, strlen(mode)) == 0;
}

/* Now and then it is one that both must refuse. */
static unsigned random_key_length(void)
{
    return below(16) == 0 ? below(MAX_KEY + 1) : (16 + 8 * below(3)) * (is_mode("xts") ? 2 : 1);
}

static unsigned random_length(void)
{
    static const unsigned limits[] = {4 * BLOCK, 40 * BLOCK, 140 * BLOCK, MAX_TEXT};
    const unsigned length = below(limits[below(ARRAY_SIZE(limits))] + 1);
    const bool wants_blocks = is_mode("ecb") || is_mode("cbc");

    if (below(10) == 0)
        return below(2) ? 512 : 4096;
    return below(wants_blocks ? 16 : 2) == 0 ? length : round_down(length, BLOCK);
}

/* Mostly, a counter that soon carries through some number of bytes, up to all of them. */
static void random_iv(u8 *iv)
{
    const unsigned ones = below(2) ? 4 * below(5) : below(BLOCK + 1);

    fill(iv, BLOCK);
    memset(iv + BLOCK - ones, 0xff, ones);
    iv[BLOCK - 1] -= below(below(2) ? 8 : 256);
}

static void scatter(struct scattered *text, unsigned length)
{
    const unsigned pieces = below(3) == 0 ? 1 : 1 + below(MAX_PIECES);
    struct scatterlist *piece = text->list;
    u8 *next = text->bytes;

    fill(text->bytes, length + ROOM - MAX_TEXT);
    sg_init_table(text->list, MAX_PIECES);
    for (unsigned left = pieces; left > 0; left--, piece++) {
        const unsigned most = below(2) ? length : min(length, 2u * BLOCK);
        const unsigned size = left == 1 || length == 0 ? length : 1 + below(most);

        next += below(MAX_GAP);
        sg_set_buf(piece, next, size);
        next += size;
        length -= size;
        if (length == 0)
            break;
    }
    sg_mark_end(piece);
}

/* Puts the text in `image` where the pieces lie in their own buffer. */
static void lay_out(u8 *image, struct scattered *pieces, const u8 *text)
{
    for (struct scatterlist *piece = pieces->list; piece != NULL; piece = sg_next(piece)) {
        memcpy(image + ((u8 *)sg_virt(piece) - pieces->bytes), text, piece->length);
        text += piece->length;
    }
}

static int crypt(struct skcipher_request *request, bool decrypts)
{
    return decrypts ? crypto_skcipher_decrypt(request) : crypto_skcipher_encrypt(request);
}

#ifdef CONFIG_X86
#define EACH_VECTOR(instruction)                                                                   \
    ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" instruction "\n.endr"

/* As if the request had interrupted another user of the vector registers. */
static int crypt_without_simd(struct trial *trial, bool decrypts)
{
    u8 before[16 * BLOCK], after[16 * BLOCK];

    fill(before, sizeof before);
    kernel_fpu_begin();
    asm volatile(EACH_VECTOR("movdqu 16*\\n(%0), %%xmm\\n") : : "r"(before) : "memory");
    trial->without_simd += !may_use_simd();

    const int status = crypt(trial->ours, decrypts);

    asm volatile(EACH_VECTOR("movdqu %%xmm\\n, 16*\\n(%0)") : : "r"(after) : "memory");
    kernel_fpu_end();
    trial->clobbered = memcmp(before, after, sizeof before) != 0;
    return status;
}
#else
static int crypt_without_simd(struct trial *trial, bool decrypts)
{
    local_irq_disable();
    trial->without_simd += !may_use_simd();

    const int status = crypt(trial->ours, decrypts);

    local_irq_enable();
    return status;
}
#endif

static int crypt_in(enum context context, struct trial *trial, bool decrypts)
{
    const u32 flags = context == PREEMPTIBLE ? CRYPTO_TFM_REQ_MAY_SLEEP : 0;

    skcipher_request_set_callback(trial->ours, flags, NULL, NULL);
    if (context == WITHOUT_SIMD)
        return crypt_without_simd(trial, decrypts);
    if (context == SOFTIRQS_OFF)
        local_bh_disable();

    const int status = crypt(trial->ours, decrypts);

    if (context == SOFTIRQS_OFF)
        local_bh_enable();
    return status;
}

/* Returns what differed, or NULL. */
static const char *compare_request(struct trial *trial)
{
    const unsigned length = random_length(), used = length + ROOM - MAX_TEXT;
    const bool decrypts = below(2), in_place = below(2);
    struct scattered *in = &trial->source, *out = in_place ? in : &trial->destination;
    struct scatterlist whole;
    u8 our_iv[BLOCK], their_iv[BLOCK];

    random_iv(our_iv);
    memcpy(their_iv, our_iv, BLOCK);
    fill(trial->text, length);
    scatter(in, length);
    lay_out(in->bytes, in, trial->text);
    memcpy(trial->source_before, in->bytes, used);
    if (!in_place)
        scatter(out, length);
    memcpy(trial->expected, out->bytes, used);

    sg_init_one(&whole, trial->text, length);
    skcipher_request_set_callback(trial->theirs, 0, NULL, NULL);
    skcipher_request_set_crypt(trial->theirs, &whole, &whole, length, their_iv);
    skcipher_request_set_crypt(trial->ours, in->list, out->list, length, our_iv);

    const int status = crypt(trial->theirs, decrypts);

    if (crypt_in(below(CONTEXTS), trial, decrypts) != status)
        return "status";
    if (trial->clobbered)
        return "vector registers";
    if (status != 0)
        return NULL;
    trial->accepted++;
    lay_out(trial->expected, out, trial->text);
    if (memcmp(trial->expected, out->bytes, used) != 0)
        return "output";
    if (!in_place && memcmp(trial->source_before, in->bytes, used) != 0)
        return "source";
    /* Only these two promise an IV that the next request can go on from. */
    if ((is_mode("cbc") || is_mode("ctr")) && memcmp(our_iv, their_iv, BLOCK) != 0)
        return "next IV";
    return NULL;
}

static const char *compare_case(struct trial *trial)
{
    const unsigned length = random_key_length();
    u8 key[MAX_KEY];

    fill(key, length);

    const int status = crypto_skcipher_setkey(crypto_skcipher_reqtfm(trial->theirs), key, length);

    if (crypto_skcipher_setkey(crypto_skcipher_reqtfm(trial->ours), key, length) != status)
        return "key's status";
    return status == 0 ? compare_request(trial) : NULL;
}

static void compare_all(struct trial *trial)
{
    for (unsigned number = 0; number < cases; number++) {
        const char *difference = compare_case(trial);

        if (difference != NULL) {
            pr_info("%s differs in case %u: %s\n", ours, number, difference);
            return;
        }
        cond_resched();
    }
    pr_info("%s is %s and agrees: %u accepted, %u without SIMD\n", ours,
            crypto_skcipher_driver_name(crypto_skcipher_reqtfm(trial->ours)), trial->accepted,
            trial->without_simd);
}

static struct skcipher_request *new_request(const char *name)
{
    struct crypto_skcipher *cipher = crypto_alloc_skcipher(name, 0, CRYPTO_ALG_ASYNC);

    if (IS_ERR(cipher)) {
        pr_info("%s is missing: error %ld\n", name, PTR_ERR(cipher));
        return NULL;
    }
    return skcipher_request_alloc(cipher, GFP_KERNEL | __GFP_NOFAIL);
}

static void free_request(struct skcipher_request *request)
{
    if (request != NULL)
        crypto_free_skcipher(crypto_skcipher_reqtfm(request));
    skcipher_request_free(request);
}

static int __init start(void)
{
    struct trial *trial = kzalloc(sizeof *trial, GFP_KERNEL);

    if (trial == NULL)
        return -ENOMEM;
    trial->ours = new_request(ours);
    trial->theirs = new_request(theirs);
    if (trial->ours != NULL && trial->theirs != NULL)
        compare_all(trial);
    free_request(trial->ours);
    free_request(trial->theirs);
    kfree(trial);
    return 0;
}
module_init(start);

/* Without this, the module couldn't be removed and loaded for another pair. */
static void __exit stop(void)
{
}
module_exit(stop);

MODULE_DESCRIPTION("Compares two skciphers, for tests");
MODULE_LICENSE("Dual BSD/GPL");
