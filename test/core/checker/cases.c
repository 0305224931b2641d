#include "cases.h"

#include "buffers.h"
#include "report.h"
#include "seeded.h"
#include "trial.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define WIDEST_PASS ((size_t)64)
#define MOST_BLOCKS (3 * WIDEST_PASS + 17) /* three passes, a group and a block */
#define MOST_SERIAL_BLOCKS 20
#define MOST_SECTORS 9
#define FEW_CASES_ONE_IN 32

struct sweep {
    struct subject subject;
    enum coverage coverage;
    size_t trials;
};

static void run(struct sweep *sweep, struct trial trial)
{
    size_t longest_key = sweep->subject.init != NULL ? LEA_BLOCK_SIZE : LEA_MAX_KEY_SIZE;

    for (trial.key_size = 16; trial.key_size <= longest_key; trial.key_size += 8) {
        if (sweep->coverage == EVERY_CASE || sweep->trials == 0 ||
            seeded_below(FEW_CASES_ONE_IN) == 0) {
            run_trial(&sweep->subject, &trial);
            sweep->trials++;
        }
    }
}

static void single_blocks(struct sweep *sweep)
{
    for (int i = 0; i < 32; i++)
        run(sweep, (struct trial){.blocks = 1});
}

static void short_counts(struct sweep *sweep)
{
    for (size_t blocks = 0; blocks <= MOST_SERIAL_BLOCKS; blocks++)
        run(sweep, (struct trial){.blocks = blocks});
}

static void every_count(struct sweep *sweep)
{
    for (size_t blocks = 0; blocks <= MOST_BLOCKS; blocks++)
        run(sweep, (struct trial){.blocks = blocks});
}

/* AVX2 decrypts from 256 blocks in passes of 64, after which any remainder may be left. */
static void every_count_and_long(struct sweep *sweep)
{
    every_count(sweep);
    for (size_t blocks = 4 * WIDEST_PASS - 1; blocks <= 5 * WIDEST_PASS + 1; blocks++)
        run(sweep, (struct trial){.blocks = blocks});
}

/*
 * The counter wraps in every lane of every size of pass, and in the state written back. A kernel
 * may count in a byte while it can, so the shorter carries are tried in each lane too.
 */
static void every_count_and_carry(struct sweep *sweep)
{
    static const size_t counts[] = {1, 2, 4, 8, 12, 16, 24, 32, 48, WIDEST_PASS, 2 * WIDEST_PASS};

    every_count(sweep);
    for (size_t i = 0; i < COUNT(counts); i++) {
        for (size_t block = 1; block <= counts[i]; block++) {
            struct trial trial = {.blocks = counts[i], .carry_bytes = 4, .carry_block = block};

            run(sweep, trial);
            trial.carry_bytes = 1 + seeded_below(3);
            run(sweep, trial);
        }
    }
}

static void sectors(struct sweep *sweep)
{
    static const size_t grains[] = {1, 2, 3, 4, 5, 7, 16};

    for (size_t i = 0; i < COUNT(grains); i++) {
        size_t size = grains[i] * LEA_SECTOR_GRAIN_BLOCKS;

        for (size_t n = 0; n <= MOST_SECTORS && n * size * LEA_BLOCK_SIZE <= BUFFER_CAPACITY; n++)
            run(sweep, (struct trial){.blocks = n * size, .sector_blocks = size});
    }
}

static void run_lanes(struct sweep *sweep, size_t messages, size_t blocks_each, size_t from)
{
    run(sweep,
        (struct trial){.blocks = messages * blocks_each, .messages = messages, .from = from});
}

/* In the last two offsets the text crosses the sign bit of 32 bits, and that of a size_t. */
static void lanes(struct sweep *sweep)
{
    static const size_t offsets[] = {0, 16, 48, 4096, INT32_MAX - 15, SIZE_MAX / 2 - 15};
    static const size_t counts[] = {1, 5, 11, 19, 33, WIDEST_PASS + 1};

    for (size_t messages = 0; messages <= MOST_MESSAGES; messages++)
        run_lanes(sweep, messages, 2, offsets[seeded_below(COUNT(offsets))]);
    for (size_t i = 0; i < COUNT(counts); i++) {
        run_lanes(sweep, counts[i], 0, offsets[i]);
        run_lanes(sweep, counts[i], 1, offsets[i]);
        run_lanes(sweep, counts[i], 3 + seeded_below(7), offsets[i]);
    }
    for (size_t i = 0; i < COUNT(offsets); i++)
        run_lanes(sweep, 3, 17, offsets[i]);
}

static void check(struct subject subject, void (*cases)(struct sweep *), enum coverage coverage)
{
    struct sweep sweep = {.subject = subject, .coverage = coverage};

    if (subject.shape == LANES) /* each message must come out as it does alone */
        sweep.subject.reference = (any_kernel *)lea_select_backend(0)->cbc_encrypt;
    cases(&sweep);
    print("ok %s/%zx %s: %zu cases\n", subject.row, (size_t)subject.needs, subject.name,
          sweep.trials);
}

/* X(member, shape, whether it needs the decryption key, cases) */
#define BACKEND_KERNELS(X)                                                                         \
    X(encrypt_block, BLOCK, false, single_blocks)                                                  \
    X(decrypt_block, BLOCK, true, single_blocks)                                                   \
    X(cbc_mac, MAC, false, short_counts)                                                           \
    X(cbc_encrypt, MODE, false, short_counts)                                                      \
    X(ecb_encrypt, ECB, false, every_count)                                                        \
    X(ecb_decrypt, ECB, true, every_count_and_long)                                                \
    X(ctr32, MODE, false, every_count_and_carry)                                                   \
    X(cbc_decrypt, MODE, true, every_count_and_long)                                               \
    X(xts_encrypt, MODE, false, every_count)                                                       \
    X(xts_decrypt, MODE, true, every_count)                                                        \
    X(xts_encrypt_sectors, SECTORS, false, sectors)                                                \
    X(xts_decrypt_sectors, SECTORS, true, sectors)                                                 \
    X(cbc_encrypt_lanes, LANES, false, lanes)

#define GHASH_KERNELS(X)                                                                           \
    X(init, GHASH_INIT, false, single_blocks)                                                      \
    X(update, GHASH_UPDATE, false, every_count)

#define AS_MEMBER(member, ...) any_kernel *member;
#define ASSERT_ALL_LISTED(type, NAMES, KERNELS)                                                    \
    struct listed_##type {                                                                         \
        const char *names[NAMES];                                                                  \
        lea_features needs;                                                                        \
        KERNELS(AS_MEMBER)                                                                         \
    };                                                                                             \
    _Static_assert(sizeof(struct listed_##type) == sizeof(struct type),                            \
                   "add the new kernel of struct " #type " to " #KERNELS)

ASSERT_ALL_LISTED(lea_backend, 1, BACKEND_KERNELS);
ASSERT_ALL_LISTED(lea_ghash, 2, GHASH_KERNELS);

#define CHECK(member, its_shape, it_decrypts, cases)                                               \
    subject.name = #member;                                                                        \
    subject.shape = (its_shape);                                                                   \
    subject.decrypts = (it_decrypts);                                                              \
    subject.kernel = (any_kernel *)row->member;                                                    \
    subject.reference = (any_kernel *)portable->member;                                            \
    check(subject, cases, coverage);

void check_backend(const struct lea_backend *row, enum coverage coverage)
{
    const struct lea_backend *portable = lea_select_backend(0);
    struct subject subject = {.row = row->name, .needs = row->needs};

    BACKEND_KERNELS(CHECK)
}

void check_ghash(const struct lea_ghash *row, enum coverage coverage)
{
    const struct lea_ghash *portable = lea_select_ghash(0);
    struct subject subject = {
        .row = row->name, .needs = row->needs, .init = row->init, .reference_init = portable->init};

    GHASH_KERNELS(CHECK)
}
