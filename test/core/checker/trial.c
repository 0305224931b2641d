#include "trial.h"

#include <string.h>

#include "buffers.h"
#include "report.h"
#include "seeded.h"

#ifdef _WIN32
#define STACK_SIZE BUFFER_CAPACITY /* Windows delivers an exception on the stack that caused it */
#else
#define STACK_SIZE ((size_t)8192) /* SVE2 needs most of it with 2048-bit vectors */
#endif

/* C wipes its stack too, but the promise doesn't cover these builds. */
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#define C_LEAVES_NOTHING true
#else
#define C_LEAVES_NOTHING false
#endif

union key {
    struct lea_key cipher;
    struct lea_ghash_key hash;
};

/* What the buffers hold, before or after a call. */
struct contents {
    union key key;
    uint8_t text[BUFFER_CAPACITY];
    uint8_t state[MOST_MESSAGES * LEA_BLOCK_SIZE]; /* or the sectors' tweaks, or the chains */
};

/* The call that is being made. */
static struct {
    const struct subject *subject;
    const struct trial *trial;
    enum placement placement;
    bool in_place;
    size_t sizes[BUFFER_COUNT];
    /* Each lane's place among the texts and among the chains, and the table that says so. */
    size_t text_places[MOST_MESSAGES];
    size_t chain_places[MOST_MESSAGES];
    struct lea_lane lanes[MOST_MESSAGES];
} now;

static void describe(void)
{
    static const char *const placements[] = {"before a fence", "after a fence", "unaligned"};
    const struct trial *trial = now.trial;

    print(" %s/%zx %s, %zu blocks, %zu-byte key", now.subject->row, (size_t)now.subject->needs,
          now.subject->name, trial->blocks, trial->key_size);
    if (trial->sector_blocks != 0)
        print(", %zu blocks a sector", trial->sector_blocks);
    if (now.subject->shape == LANES)
        print(", %zu messages from offset %zu", trial->messages, trial->from);
    if (trial->carry_bytes != 0)
        print(", %zu-byte carry at block %zu", trial->carry_bytes, trial->carry_block);
    print(", %s, %s", now.in_place ? "in place" : "apart", placements[now.placement]);
}

static bool is_ghash(void)
{
    return now.subject->shape == GHASH_INIT || now.subject->shape == GHASH_UPDATE;
}

/* Whether its second argument is a state, in place of an output. */
static bool is_digest(void)
{
    return now.subject->shape == MAC || now.subject->shape == GHASH_UPDATE;
}

/* The row that needs nothing is C, and on some architectures every row is. */
static bool is_assembly(void)
{
    return HAS_ASSEMBLY && now.subject->needs != 0;
}

static bool has_output(void)
{
    return !is_ghash() && !is_digest();
}

static void set_sizes(void)
{
    enum shape shape = now.subject->shape;
    size_t blocks = now.trial->blocks;

    now.sizes[KEY] = is_ghash() ? sizeof(struct lea_ghash_key) : sizeof(struct lea_key);
    now.sizes[INPUT] = blocks * LEA_BLOCK_SIZE;
    now.sizes[OUTPUT] = has_output() ? now.sizes[INPUT] : 0;
    now.sizes[STATE] = shape == MODE || is_digest() ? LEA_BLOCK_SIZE : 0;
    if (shape == SECTORS)
        now.sizes[STATE] = blocks / now.trial->sector_blocks * LEA_BLOCK_SIZE;
    if (shape == LANES)
        now.sizes[STATE] = now.trial->messages * LEA_BLOCK_SIZE;
    now.sizes[TABLE] = now.trial->messages * sizeof(struct lea_lane);
    now.sizes[STACK] = STACK_SIZE;
}

static size_t lane_size(void)
{
    return now.trial->messages == 0 ? LEA_BLOCK_SIZE : now.sizes[INPUT] / now.trial->messages;
}

/* Only the bytes that the kernel is to touch exist: the rest are a neighbour's, or a fence. */
static void fill_table(uint8_t *const at[BUFFER_COUNT])
{
    for (size_t i = 0; i < now.trial->messages; i++) {
        uintptr_t start = now.text_places[i] * lane_size() - now.trial->from;

        /* NOLINTBEGIN(performance-no-int-to-ptr): these point outside any object */
        now.lanes[i] = (struct lea_lane){
            .in = (const uint8_t *)((uintptr_t)at[now.in_place ? OUTPUT : INPUT] + start),
            .out = (uint8_t *)((uintptr_t)at[OUTPUT] + start),
            .chain = at[STATE] + now.chain_places[i] * LEA_BLOCK_SIZE,
        };
        /* NOLINTEND(performance-no-int-to-ptr) */
    }
    memcpy(at[TABLE], now.lanes, now.sizes[TABLE]);
}

/* Makes up a key, a text and a state. The reference's form of the key goes to `reference_key`. */
static void invent(struct contents *given, union key *reference_key)
{
    const struct subject *subject = now.subject;
    const struct trial *trial = now.trial;
    uint8_t secret[LEA_MAX_KEY_SIZE];

    seeded_fill(secret, sizeof secret);
    seeded_fill(given->text, now.sizes[INPUT]);
    seeded_fill(given->state, now.sizes[STATE]);
    for (size_t i = 0; i < trial->carry_bytes; i++)
        given->state[LEA_BLOCK_SIZE - 1 - i] = (uint8_t)((0 - trial->carry_block) >> 8 * i);

    memset(&given->key, secret[0], sizeof given->key);
    if (is_ghash()) {
        if (subject->shape == GHASH_UPDATE)
            subject->init(&given->key.hash, secret);
        subject->reference_init(&reference_key->hash, secret);
    } else {
        (subject->decrypts ? lea_set_key : lea_set_encrypt_key)(&given->key.cipher, secret,
                                                                trial->key_size);
        reference_key->cipher = given->key.cipher;
    }
}

static void run_reference(const struct contents *given, struct contents *expected)
{
    any_kernel *reference = now.subject->reference;
    const struct lea_key *key = &expected->key.cipher;
    size_t blocks = now.trial->blocks;

    memcpy(expected->state, given->state, now.sizes[STATE]);
    switch (now.subject->shape) {
    case BLOCK:
        ((lea_block_kernel *)reference)(key, expected->text, given->text);
        break;
    case ECB:
        ((lea_ecb_kernel *)reference)(key, expected->text, given->text, blocks);
        break;
    case MODE:
        ((lea_mode_kernel *)reference)(key, expected->text, given->text, blocks, expected->state);
        break;
    case MAC:
        ((lea_mac_kernel *)reference)(key, expected->state, given->text, blocks);
        break;
    case SECTORS:
        ((lea_sectors_kernel *)reference)(key, expected->text, given->text, blocks, given->state,
                                          now.trial->sector_blocks);
        break;
    case LANES:
        for (size_t i = 0; i < now.trial->messages; i++) {
            size_t start = now.text_places[i] * lane_size();

            ((lea_mode_kernel *)reference)(key, expected->text + start, given->text + start,
                                           lane_size() / LEA_BLOCK_SIZE,
                                           expected->state + now.chain_places[i] * LEA_BLOCK_SIZE);
        }
        break;
    case GHASH_INIT: /* its result is private, and is judged by what the update makes of it */
        break;
    case GHASH_UPDATE:
        ((lea_ghash_kernel *)reference)(&expected->key.hash, expected->state, given->text, blocks);
        break;
    }
}

static struct call arrange_call(uint8_t *const at[BUFFER_COUNT])
{
    static const size_t counts[] = {
        [BLOCK] = 3,   [ECB] = 4,   [MODE] = 5,       [MAC] = 4,
        [SECTORS] = 6, [LANES] = 5, [GHASH_INIT] = 2, [GHASH_UPDATE] = 4};
    enum shape shape = now.subject->shape;
    uint8_t *in = at[now.in_place ? OUTPUT : INPUT];
    uint8_t *second = shape == GHASH_INIT ? in : at[is_digest() ? STATE : OUTPUT];
    struct call call = {
        .kernel = now.subject->kernel,
        .arguments = {(uintptr_t)at[KEY], (uintptr_t)second, (uintptr_t)in, now.trial->blocks,
                      (uintptr_t)at[STATE], now.trial->sector_blocks},
        .argument_count = counts[shape],
        .stack_top = at[STACK] + STACK_SIZE,
        .is_assembly = is_assembly(),
    };

    if (shape == LANES) {
        call.arguments[1] = (uintptr_t)at[TABLE];
        call.arguments[2] = now.trial->from;
        call.arguments[3] = now.trial->messages;
        call.arguments[4] = now.trial->from + lane_size();
    }
    return call;
}

static void call_kernel(uint8_t *const at[BUFFER_COUNT], const struct contents *given,
                        struct scratch_registers *left)
{
    struct call call = arrange_call(at);

    memcpy(at[KEY], &given->key, now.sizes[KEY]);
    memcpy(at[INPUT], given->text, now.sizes[INPUT]);
    memcpy(at[STATE], given->state, now.sizes[STATE]);
    if (now.in_place)
        memcpy(at[OUTPUT], given->text, now.sizes[OUTPUT]);
    fill_table(at);
    checked_call(&call, left);
}

static void check_results(const struct contents *given, const struct contents *expected)
{
    for (enum buffer buffer = 0; buffer < BUFFER_COUNT; buffer++)
        check_margins(buffer);
    if (now.subject->shape != GHASH_INIT)
        check_contents(KEY, &given->key, "changed the");
    check_contents(INPUT, given->text, "changed the");
    check_contents(TABLE, now.lanes, "changed the");
    check_contents(OUTPUT, expected->text, "wrong");
    check_contents(STATE, expected->state, "wrong");
}

/* Repeats the call at the same addresses. Whatever it leaves differently depends on a secret. */
static void check_nothing_left(uint8_t *const at[BUFFER_COUNT],
                               const struct scratch_registers *first)
{
    static struct contents other;
    static union key unused;
    static uint8_t first_stack[STACK_SIZE];
    struct scratch_registers second;

    memcpy(first_stack, at[STACK], STACK_SIZE);
    repaint_buffer(STACK);
    invent(&other, &unused);
    call_kernel(at, &other, &second);
    check_contents(STACK, first_stack, "left a secret on the");
    for (size_t i = 0; i < first->count; i++)
        if (first->values[i] != second.values[i])
            fail("left a secret in %s", first->names[i]);
}

void run_trial(const struct subject *subject, const struct trial *trial)
{
    static struct contents given;
    static struct contents expected;
    size_t layouts = 0;
    size_t searched_layout = 0;

    now.subject = subject;
    now.trial = trial;
    set_failure_context(describe);
    set_sizes();
    seeded_order(now.text_places, trial->messages);
    seeded_order(now.chain_places, trial->messages);
    invent(&given, &expected.key);
    run_reference(&given, &expected);

    layouts = (size_t)PLACEMENT_COUNT * (has_output() ? 2 : 1);
    searched_layout = seeded_below(layouts);
    for (size_t layout = 0; layout < layouts; layout++) {
        uint8_t *at[BUFFER_COUNT];
        struct scratch_registers left;

        now.placement = (enum placement)(layout % PLACEMENT_COUNT);
        now.in_place = layout >= PLACEMENT_COUNT;
        for (enum buffer buffer = 0; buffer < BUFFER_COUNT; buffer++)
            at[buffer] = place_buffer(buffer, now.sizes[buffer], now.placement);
        call_kernel(at, &given, &left);
        check_results(&given, &expected);
        if ((is_assembly() || C_LEAVES_NOTHING) && layout == searched_layout)
            check_nothing_left(at, &left);
    }
    set_failure_context(NULL);
}
