/*
 * Batches and CBC data units on a fast back end. Each message must come out, and be accepted or
 * refused, as it is alone on the portable one.
 *
 * One context serves several rounds, and is swapped for its duplicate in the middle of them. Every
 * buffer is allocated to its size.
 */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/params.h>

#include "algorithms.h"
#include "base/instance.h"
#include "cipher_table.h"
#include "input.h"
#include "lea/names.h"
#include "lea/reasons.h"

enum {
    BLOCK = 16,
    MAX_ROUNDS = 3,
    MAX_TURNS = 3,
    MAX_STRAY_CALLS = 6,
    MAX_TEXT = 1100, /* twice the size from which a message isn't pooled */
    MAX_AAD = 450,   /* more than GHASH queues */
    MAX_IV = 40,
    MAX_UNITS = 140, /* two runs and a part */
    MAX_UNIT_BLOCKS = 6,
    MAX_SHIFT = 40,
    LARGE_UNIT = 2048, /* whose lanes are staggered */
    MAX_LARGE_UNITS = 20,
    NOISE_SIZE = MAX_LARGE_UNITS * LARGE_UNIT,
};

enum mode {
    CBC,
    CTR,
    GCM,
    MODES
};

struct text {
    size_t size;
    uint8_t bytes[LARGE_UNIT + BLOCK];
};

struct message {
    uint8_t iv[MAX_IV];
    uint8_t tag[BLOCK];
    struct text aad, in, out;
};

static OSSL_PROVIDER *fast_provider;
static struct lea_provider *fast, *portable;
static uint8_t noise[NOISE_SIZE + 256];

/* The context under test, and what it has been told. */
static struct {
    enum mode mode;
    struct cipher_table table;
    void *context;
    const uint8_t *key;
    size_t key_size;
    int encrypting;
    bool padded;
    size_t iv_size, tag_size, count;
    struct message messages[MAX_PIPES];
} now;

static OSSL_PROVIDER *load(void)
{
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();

    EXPECT(OSSL_PROVIDER_add_builtin(library, "lea", OSSL_provider_init));

    OSSL_PROVIDER *provider = OSSL_PROVIDER_load(library, "lea");

    EXPECT(provider != NULL);
    return provider;
}

static void set_up(void)
{
    fill_with_noise(noise, sizeof noise);
    fast_provider = load();
    fast = OSSL_PROVIDER_get0_provider_ctx(fast_provider);
    portable = OSSL_PROVIDER_get0_provider_ctx(load());
    portable->backend = lea_select_backend(0);
    portable->ghash = lea_select_ghash(0);
}

/* The reason for a call's failure, which there must be, or 0 for success. */
static int reason_of(int result)
{
    const unsigned long error = ERR_peek_error();

    EXPECT((result > 0) == (error == 0));
    if (error != 0)
        ERR_clear_error();
    return ERR_GET_REASON(error);
}

static int set(void *context, OSSL_PARAM param)
{
    return now.table.set(context, (OSSL_PARAM[]){param, OSSL_PARAM_END});
}

static int get(void *context, OSSL_PARAM param)
{
    return now.table.get(context, (OSSL_PARAM[]){param, OSSL_PARAM_END});
}

static int set_number(void *context, const char *name, size_t number)
{
    return set(context, OSSL_PARAM_construct_size_t(name, &number));
}

/* A few bytes of input give a number for every message. All may be equal. */
static void take_numbers(struct input *input, size_t numbers[MAX_PIPES], size_t limit)
{
    const size_t spread = 1 + take_below(input, take_bool(input) ? limit : 48);
    const size_t first = take_below(input, spread);
    const size_t step = take_below(input, 256);

    for (size_t i = 0; i < MAX_PIPES; i++)
        numbers[i] = (first + i * step) % spread % limit;
}

static void maybe_duplicate(struct input *input)
{
    if (take_below(input, 4) != 3)
        return;

    void *copy = now.table.duplicate(now.context);

    EXPECT(copy != NULL);
    now.table.free_context(now.context);
    now.context = copy;
}

/* The oracle. For GCM it checks `tag`, or makes it. Returns the reason for a refusal, or 0. */
static int crypt_alone(const struct message *message, struct text *out, uint8_t tag[BLOCK])
{
    void *context = now.table.new_context(portable);
    const OSSL_PARAM tag_param =
        OSSL_PARAM_construct_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag, now.tag_size);
    size_t written = 0;

    EXPECT(context != NULL);
    EXPECT(now.table.init[now.encrypting](context, now.key, now.key_size, message->iv, now.iv_size,
                                          NULL));
    EXPECT(now.mode != CBC || set_number(context, OSSL_CIPHER_PARAM_PADDING, now.padded));
    EXPECT(now.mode != GCM || now.encrypting || set(context, tag_param));
    EXPECT(message->aad.size == 0 || now.table.update(context, NULL, &written, message->aad.size,
                                                      message->aad.bytes, message->aad.size));
    EXPECT(now.table.update(context, out->bytes, &out->size, sizeof out->bytes, message->in.bytes,
                            message->in.size));

    const int reason = reason_of(now.table.final(context, out->bytes + out->size, &written, BLOCK));

    out->size += reason == 0 ? written : 0;
    EXPECT(now.mode != GCM || !now.encrypting || get(context, tag_param));
    now.table.free_context(context);
    return reason;
}

static bool is_equal(const struct text *text, const uint8_t *bytes, size_t size)
{
    return text->size == size && bytes != NULL && memcmp(text->bytes, bytes, size) == 0;
}

/* An input and an output: apart, in place, or overlapping either way. */
struct buffers {
    uint8_t *in, *out;
    uint8_t *allocations[2];
};

static struct buffers lay_out(const uint8_t *in, size_t size, size_t capacity, size_t choice)
{
    const size_t shift = 1 + choice / 4 % MAX_SHIFT;
    const size_t in_at = choice % 4 == 2 ? shift : 0;
    const size_t out_at = choice % 4 == 3 ? shift : 0;

    if (choice % 4 == 0) {
        uint8_t *from = size != 0 ? exact_copy(in, size) : NULL;
        uint8_t *to = capacity != 0 ? exact_copy(noise, capacity) : NULL;

        return (struct buffers){from, to, {from, to}};
    }

    uint8_t *both =
        exact_copy(noise, in_at + size > out_at + capacity ? in_at + size : out_at + capacity);

    return (struct buffers){memcpy(both + in_at, in, size), both + out_at, {both, NULL}};
}

static void release(const struct buffers *buffers)
{
    free(buffers->allocations[0]);
    free(buffers->allocations[1]);
}

enum step {
    AAD,
    TEXT,
    FINAL
};

/* Gives each message `sizes` bytes from `done` on, and `slack` more room than that. */
static int try_step(enum step step, const size_t *done, const size_t *sizes, const size_t *slack,
                    const size_t *layouts)
{
    struct buffers buffers[MAX_PIPES];
    const uint8_t *in[MAX_PIPES];
    uint8_t *out[MAX_PIPES];
    size_t capacities[MAX_PIPES];
    size_t written[MAX_PIPES] = {0};
    const size_t count = now.count;

    for (size_t i = 0; i < count; i++) {
        const struct text *source = step == AAD ? &now.messages[i].aad : &now.messages[i].in;

        capacities[i] = sizes[i] + slack[i];
        buffers[i] = lay_out(source->bytes + done[i], sizes[i], capacities[i], layouts[i]);
        in[i] = buffers[i].in;
        out[i] = buffers[i].out;
    }

    const int reason = reason_of(
        step == FINAL ? now.table.pipeline_final(now.context, count, out, written, capacities)
                      : now.table.pipeline_update(now.context, count, step == AAD ? NULL : out,
                                                  written, capacities, in, sizes));

    for (size_t i = 0; i < count; i++) {
        struct text *result = &now.messages[i].out;

        if (step != AAD && written[i] != 0) {
            EXPECT(reason != LEA_R_OUTPUT_TOO_SMALL && written[i] <= capacities[i]);
            EXPECT(written[i] <= sizeof result->bytes - result->size);
            memcpy(result->bytes + result->size, out[i], written[i]);
            result->size += written[i];
        }
        release(&buffers[i]);
    }
    return reason;
}

/* If there is too little room, nothing may change, so that the call can be made again. */
static int run_step(struct input *input, enum step step, const size_t *done, const size_t *sizes)
{
    size_t slack[MAX_PIPES];
    size_t layouts[MAX_PIPES];

    maybe_duplicate(input);
    take_numbers(input, slack, BLOCK + 1);
    take_numbers(input, layouts, 4 * (size_t)MAX_SHIFT);

    const int reason = try_step(step, done, sizes, slack, layouts);

    if (now.mode != CBC || reason != LEA_R_OUTPUT_TOO_SMALL)
        return reason;
    for (size_t i = 0; i < MAX_PIPES; i++)
        slack[i] = BLOCK;
    return try_step(step, done, sizes, slack, layouts);
}

static void feed(struct input *input, enum step step)
{
    size_t done[MAX_PIPES] = {0};

    for (size_t turns = 1 + take_below(input, MAX_TURNS); turns != 0; turns--) {
        size_t sizes[MAX_PIPES];

        take_numbers(input, sizes, MAX_TEXT);
        for (size_t i = 0; i < now.count; i++) {
            const struct message *message = &now.messages[i];
            const size_t left = (step == AAD ? message->aad.size : message->in.size) - done[i];

            sizes[i] = turns == 1 || left < sizes[i] ? left : sizes[i];
        }
        EXPECT(run_step(input, step, done, sizes) == 0);
        for (size_t i = 0; i < now.count; i++)
            done[i] += sizes[i];
    }
}

/* A new key, or NULL if the context is to keep the one that it has. */
static const uint8_t *take_key(struct input *input)
{
    if (now.key != NULL && take_bool(input))
        return NULL;
    now.key = noise + take_below(input, 256);
    return now.key;
}

/* Turns each message's input into its output, and makes or checks its tag. */
static void run_batch(struct input *input, bool encrypting, const uint8_t *key)
{
    static const size_t nothing[MAX_PIPES];
    static struct text expected;
    const uint8_t *ivs[MAX_PIPES];
    uint8_t *tags[MAX_PIPES];
    void *tag_list = tags;
    const OSSL_PARAM tags_param =
        OSSL_PARAM_octet_ptr(LEA_CIPHER_PARAM_PIPELINE_TAG, &tag_list, now.tag_size);
    size_t failures = 0;
    int first_reason = 0;

    now.encrypting = encrypting;
    for (size_t i = 0; i < now.count; i++) {
        ivs[i] = now.messages[i].iv;
        tags[i] = now.messages[i].tag;
        now.messages[i].out.size = 0;
    }
    EXPECT(now.table.pipeline_init[encrypting](now.context, key, now.key_size, now.count, ivs,
                                               now.iv_size, NULL));
    EXPECT(now.mode != CBC || set_number(now.context, OSSL_CIPHER_PARAM_PADDING, now.padded));
    if (now.mode == GCM)
        feed(input, AAD);
    feed(input, TEXT);
    EXPECT(now.mode != GCM || encrypting || set(now.context, tags_param));

    const int reason = run_step(input, FINAL, nothing, nothing);

    maybe_duplicate(input);
    EXPECT(now.mode != GCM || !encrypting || get(now.context, tags_param));
    EXPECT(get(now.context,
               OSSL_PARAM_construct_size_t(LEA_CIPHER_PARAM_PIPELINE_FAILURES, &failures)));
    for (size_t i = 0; i < now.count; i++, failures >>= 1) {
        const struct message *message = &now.messages[i];
        uint8_t tag[BLOCK];

        memcpy(tag, message->tag, sizeof tag);

        const int own_reason = crypt_alone(message, &expected, tag);

        EXPECT((own_reason != 0) == (failures & 1));
        EXPECT(is_equal(&expected, message->out.bytes, message->out.size));
        EXPECT(memcmp(tag, message->tag, sizeof tag) == 0);
        first_reason = first_reason != 0 ? first_reason : own_reason;
    }
    EXPECT(failures == 0 && reason == first_reason);
}

static void fill(struct text *text, const uint8_t *bytes, size_t size)
{
    text->size = size;
    memcpy(text->bytes, bytes, size);
}

static void take_messages(struct input *input)
{
    const size_t grain = take_bool(input) ? BLOCK : 1;
    const size_t carrying = take_below(input, 2 * (size_t)BLOCK); /* bytes at a counter's end */
    size_t sizes[MAX_PIPES];
    size_t aad_sizes[MAX_PIPES];

    now.count = 1 + take_below(input, MAX_PIPES);
    now.padded = take_bool(input);
    now.iv_size = now.mode != GCM ? BLOCK : take_bool(input) ? 1 + take_below(input, MAX_IV) : 12;
    now.tag_size = BLOCK - take_below(input, 5);
    take_numbers(input, sizes, MAX_TEXT);
    take_numbers(input, aad_sizes, MAX_AAD);
    for (size_t i = 0; i < now.count; i++) {
        struct message *message = &now.messages[i];

        memcpy(message->iv, noise + 41 * i, sizeof message->iv);
        if (carrying < BLOCK)
            memset(message->iv + BLOCK - 1 - carrying, 0xff, carrying);
        fill(&message->aad, noise + 43 * i, now.mode == GCM ? aad_sizes[i] : 0);
        fill(&message->in, noise + 47 * i, sizes[i] - sizes[i] % grain);
    }
}

/* Makes the outputs the inputs, and spoils some: in the last two blocks, the tag or the length. */
static void turn_round(struct input *input)
{
    size_t damage[MAX_PIPES];

    take_numbers(input, damage, 256);
    for (size_t i = 0; i < now.count; i++) {
        struct message *message = &now.messages[i];
        const size_t place = damage[i] / 8;

        fill(&message->in, message->out.bytes, message->out.size);
        if (damage[i] % 8 == 5 && place < message->in.size)
            message->in.bytes[message->in.size - 1 - place] ^= 1;
        if (damage[i] % 8 == 6)
            message->tag[place % BLOCK] ^= 0x80;
        if (damage[i] % 8 == 7 && place < message->in.size)
            message->in.size -= place + 1;
    }
}

static void batch_round(struct input *input)
{
    take_messages(input);
    run_batch(input, true, take_key(input));
    turn_round(input);
    run_batch(input, false, take_bool(input) ? now.key : NULL);
}

/* `first` and `count` are in units, whose texts and IVs are those in the noise. */
static void check_units(struct input *input, size_t unit_size, size_t first, size_t count)
{
    static struct text expected;
    struct message *alone = &now.messages[0];
    const uint8_t *text = noise + 1 + first * unit_size;
    const size_t size = count * unit_size;
    const struct buffers buffers = lay_out(text, size, size, take_below(input, 256));
    size_t written = 0;

    maybe_duplicate(input);
    EXPECT(now.table.update(now.context, buffers.out, &written, size, buffers.in, size));
    EXPECT(written == size);
    alone->aad.size = 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(alone->iv, noise + (first + i) * BLOCK, BLOCK);
        fill(&alone->in, text + i * unit_size, unit_size);
        EXPECT(crypt_alone(alone, &expected, alone->tag) == 0);
        EXPECT(is_equal(&expected, buffers.out + i * unit_size, unit_size));
    }
    release(&buffers);
}

static void units_round(struct input *input)
{
    const size_t blocks = take_below(input, MAX_UNIT_BLOCKS + 1);
    const size_t unit_size = blocks != 0 ? blocks * BLOCK : LARGE_UNIT;
    const size_t count = 1 + take_below(input, blocks != 0 ? MAX_UNITS : MAX_LARGE_UNITS);
    const size_t cut = take_below(input, count);
    uint8_t *ivs = exact_copy(noise, count * BLOCK);
    uint8_t extra[LARGE_UNIT] = {0};
    size_t written = 0;

    now.encrypting = take_bool(input);
    now.padded = false;
    now.iv_size = BLOCK;
    EXPECT(
        now.table.init[now.encrypting](now.context, take_key(input), now.key_size, NULL, 0, NULL));
    EXPECT(set_number(now.context, LEA_CIPHER_PARAM_DATA_UNIT_SIZE, unit_size));
    EXPECT(set(now.context, OSSL_PARAM_construct_octet_string(LEA_CIPHER_PARAM_DATA_UNIT_IVS, ivs,
                                                              count * BLOCK)));
    free(ivs);
    check_units(input, unit_size, 0, cut);
    check_units(input, unit_size, cut, count - cut);
    EXPECT(reason_of(now.table.update(now.context, extra, &written, unit_size, extra, unit_size)) ==
           LEA_R_TOO_FEW_UNIT_IVS);
    EXPECT(set_number(now.context, LEA_CIPHER_PARAM_DATA_UNIT_SIZE, 0));
}

/* Any call, in order or not. Message i's buffer is the same for every purpose. */
static int make_stray_call(struct input *input, void *context, uint8_t **buffers, size_t size)
{
    const size_t count = take_bool(input) ? take_below(input, MAX_PIPES + 2) : now.count;
    const size_t direction = take_below(input, 2);
    const uint8_t *key = take_bool(input) ? noise : NULL;
    const uint8_t **in = (const uint8_t **)buffers;
    uint8_t **out = take_below(input, 4) == 3 ? NULL : buffers;
    void *list = out;
    const OSSL_PARAM tags = OSSL_PARAM_octet_ptr(LEA_CIPHER_PARAM_PIPELINE_TAG, &list, size);
    size_t sizes[MAX_PIPES];
    size_t written[MAX_PIPES];

    for (size_t i = 0; i < MAX_PIPES; i++)
        sizes[i] = size;
    switch (take_below(input, 10)) {
    case 0:
        return now.table.pipeline_init[direction](context, key, now.key_size, count,
                                                  out != NULL ? in : NULL, size, NULL);
    case 1:
        return now.table.pipeline_update(context, count, out, written, sizes, in, sizes);
    case 2:
        return now.table.pipeline_final(context, count, out, written, sizes);
    case 3:
        return direction ? set(context, tags) : get(context, tags);
    case 4:
        return get(context,
                   OSSL_PARAM_construct_size_t(LEA_CIPHER_PARAM_PIPELINE_FAILURES, written));
    case 5:
        return now.table.init[direction](context, key, now.key_size, buffers[0], size, NULL);
    case 6:
        return now.table.update(context, buffers[0], written, size, buffers[0], size);
    case 7:
        return now.table.final(context, buffers[0], written, size);
    case 8:
        return set_number(context, LEA_CIPHER_PARAM_DATA_UNIT_SIZE, direction * size);
    default:
        return set(context, OSSL_PARAM_construct_octet_string(LEA_CIPHER_PARAM_DATA_UNIT_IVS,
                                                              buffers[0], size));
    }
}

/* These have no oracle, but must stay in bounds and give a reason if they fail. */
static void stray_round(struct input *input)
{
    void *context = now.table.duplicate(now.context);

    EXPECT(context != NULL);
    for (size_t calls = 1 + take_below(input, MAX_STRAY_CALLS); calls != 0; calls--) {
        const size_t size = take_bool(input) ? take_below(input, 4 * (size_t)BLOCK + 1) : BLOCK;
        const size_t missing = take_below(input, 256);
        uint8_t *buffers[MAX_PIPES];

        for (size_t i = 0; i < MAX_PIPES; i++)
            buffers[i] = i + 1 == missing ? NULL : exact_copy(noise, size);
        reason_of(make_stray_call(input, context, buffers, size));
        for (size_t i = 0; i < MAX_PIPES; i++)
            free(buffers[i]);
    }
    now.table.free_context(context);
}

static void open_context(struct input *input)
{
    static const char *const modes[MODES] = {"CBC", "CTR", "GCM"};
    static lea_features features;
    char name[32];

    if (features == 0)
        features = lea_probe_cpu(NULL);

    const lea_features allowed = features & ~(lea_features)take_below(input, 256);

    fast->backend = lea_select_backend(allowed);
    fast->ghash = lea_select_ghash(allowed);
    now.mode = (enum mode)take_below(input, MODES);
    now.key_size = 16 + 8 * take_below(input, 3);
    now.key = NULL;
    now.count = 1;
    EXPECT(snprintf(name, sizeof name, "LEA-%zu-%s", 8 * now.key_size, modes[now.mode]) > 0);
    now.table = find_cipher_table(fast_provider, name);
    now.context = now.table.new_context(fast);
    EXPECT(now.context != NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};

    if (fast == NULL)
        set_up();
    open_context(&input);
    for (size_t round = 0; round < MAX_ROUNDS && input.size != 0; round++) {
        const size_t kind = take_below(&input, 4);

        if (kind == 3)
            stray_round(&input);
        else if (kind == 2 && now.mode == CBC)
            units_round(&input);
        else
            batch_round(&input);
    }
    now.table.free_context(now.context);
    return 0;
}
