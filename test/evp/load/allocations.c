/*
 * Makes each allocation fail in turn. The work must then fail or be right, free all that it took,
 * and succeed when it is tried again. Prints how many allocations were made to fail.
 */
#include "harness.h"

static struct {
    bool libcrypto_too; /* otherwise only the provider's allocations count */
    size_t countdown;   /* to the one that fails; 0 once it has, or if none is to */
    bool provider_was_refused;
    size_t provider_holds;
    size_t provider_calls, provider_bytes; /* ever */
} heap;

static bool is_provider(const char *file)
{
    return file != NULL && strstr(file, "provider/") != NULL;
}

static bool refuses(const char *file)
{
    if (heap.countdown == 0 || !(heap.libcrypto_too || is_provider(file)) || --heap.countdown != 0)
        return false;
    heap.provider_was_refused = is_provider(file);
    return true;
}

static void *allocate(size_t size, const char *file, int line)
{
    (void)line;
    if (refuses(file))
        return NULL;
    heap.provider_holds += is_provider(file);
    heap.provider_calls += is_provider(file);
    heap.provider_bytes += is_provider(file) ? size : 0;
    return malloc(size);
}

static void *reallocate(void *memory, size_t size, const char *file, int line)
{
    (void)line;
    return refuses(file) ? NULL : realloc(memory, size);
}

static void release(void *memory, const char *file, int line)
{
    (void)line;
    heap.provider_holds -= memory != NULL && is_provider(file);
    free(memory);
}

/* libcrypto doesn't survive every failure of its own here, so only the provider is refused. */
static size_t fail_while_loading(void)
{
    for (size_t turn = 1;; turn++) {
        struct library library;

        heap.countdown = turn;

        const bool loaded = open_library(&library);

        EXPECT(loaded == (heap.countdown != 0));
        EXPECT(loaded || ERR_peek_error() != 0);
        heap.countdown = 0;
        ERR_clear_error();
        close_library(&library);
        EXPECT(heap.provider_holds == 0);
        if (loaded)
            return turn - 1;
    }
}

static size_t fail_while_using(const EVP_CIPHER *cipher)
{
    const size_t held = heap.provider_holds;
    struct message expected;
    struct message sealed;

    EXPECT(round_trip(cipher, 0, &expected));
    for (size_t turn = 1;; turn++) {
        heap.provider_was_refused = false;
        heap.countdown = turn;

        const bool done = round_trip(cipher, 0, &sealed);

        EXPECT(!done || memcmp(&sealed, &expected, sizeof sealed) == 0);
        EXPECT(!heap.provider_was_refused || (!done && failed_with("out of memory")));
        provoke_error(cipher);
        ERR_clear_error();
        EXPECT(heap.provider_holds == held);
        if (heap.countdown != 0) {
            heap.countdown = 0;
            EXPECT(done);
            return turn - 1;
        }
    }
}

/* With no batch, a context is one allocation, of at most `limit` bytes. Its copy is another. */
static void check_ordinary_cost(const struct library *library, const char *name, size_t limit)
{
    uint8_t text[64] = {0};
    size_t written = 0;

    heap.provider_calls = heap.provider_bytes = 0;

    const struct dispatch cipher = open_dispatch(library, name, true);

    EXPECT(cipher.init(cipher.context, test_key, 16, test_iv, 16, NULL));
    EXPECT(cipher.update(cipher.context, text, &written, sizeof text, text, sizeof text));
    EXPECT(cipher.final(cipher.context, text, &written, sizeof text));
    EXPECT(heap.provider_calls == 1 && heap.provider_bytes <= limit);
    cipher.free(cipher.duplicate(cipher.context));
    EXPECT(heap.provider_calls == 2 && heap.provider_bytes <= 2 * limit);
    cipher.free(cipher.context);
}

/* A copy of a context with a batch or with IVs takes two allocations. */
static void fail_while_copying(const struct dispatch *cipher)
{
    const size_t held = heap.provider_holds;

    for (size_t turn = 1; turn <= 2; turn++) {
        heap.countdown = turn;
        EXPECT(cipher->duplicate(cipher->context) == NULL && failed_with("out of memory"));
        EXPECT(heap.provider_holds == held);
    }
}

static void fail_while_batching(const struct library *library, const char *name)
{
    const struct dispatch cipher = open_dispatch(library, name, true);
    pipeline_init_fn *init =
        (pipeline_init_fn *)find_function(cipher.row, PIPELINE_ENCRYPT_INIT)->function;
    pipeline_final_fn *final =
        (pipeline_final_fn *)find_function(cipher.row, PIPELINE_FINAL)->function;
    const uint8_t *ivs[] = {test_iv};
    uint8_t block[16];
    uint8_t *out[] = {block};
    const size_t room = sizeof block;
    size_t written = 0;

    heap.countdown = 1;
    EXPECT(!init(cipher.context, test_key, 16, 1, ivs, 16, NULL) && failed_with("out of memory"));
    EXPECT(!final(cipher.context, 1, out, &written, &room) && failed_with("no batch"));
    heap.provider_calls = 0;
    for (int batch = 0; batch < 3; batch++) {
        EXPECT(init(cipher.context, test_key, 16, 1, ivs, 16, NULL));
        fail_while_copying(&cipher);
        EXPECT(final(cipher.context, 1, out, &written, &room));
    }
    EXPECT(heap.provider_calls == 1 + 3); /* the first batch, and half of each copy */
    cipher.free(cipher.context);
}

/* The IVs that were there before must still serve. */
static void fail_while_setting_ivs(const struct library *library)
{
    const struct dispatch cipher = open_dispatch(library, "LEA-128-CBC", true);
    uint8_t ivs[32] = {1, 2, 3};
    uint8_t expected[16] = {0};
    uint8_t text[16] = {0};
    size_t size = sizeof text;
    size_t written = 0;
    OSSL_PARAM params[] = {OSSL_PARAM_octet_string(LEA_CIPHER_PARAM_DATA_UNIT_IVS, ivs, 16),
                           OSSL_PARAM_size_t(LEA_CIPHER_PARAM_DATA_UNIT_SIZE, &size),
                           OSSL_PARAM_END};

    EXPECT(cipher.init(cipher.context, test_key, 16, ivs, 16, NULL));
    EXPECT(cipher.update(cipher.context, expected, &written, size, expected, size));
    EXPECT(cipher.set_params(cipher.context, params));
    fail_while_copying(&cipher);
    ivs[0]++;
    params[0].data_size = sizeof ivs;
    heap.countdown = 1;
    EXPECT(!cipher.set_params(cipher.context, params) && failed_with("out of memory"));
    EXPECT(cipher.update(cipher.context, text, &written, size, text, size));
    EXPECT(memcmp(text, expected, size) == 0);
    EXPECT(cipher.set_params(cipher.context, params));
    cipher.free(cipher.context);
}

int main(void)
{
    struct library library;
    size_t using = 0;

    EXPECT(CRYPTO_set_mem_functions(allocate, reallocate, release));

    const size_t loading = fail_while_loading();

    EXPECT(open_library(&library));
    check_ordinary_cost(&library, "LEA-128-CBC", 1344 + 63);
    check_ordinary_cost(&library, "LEA-128-CTR", 1280 + 63);
    check_ordinary_cost(&library, "LEA-128-GCM", 3776 + 63);
    fail_while_batching(&library, "LEA-128-CBC");
    fail_while_batching(&library, "LEA-128-CTR");
    fail_while_batching(&library, "LEA-128-GCM");
    fail_while_setting_ivs(&library);
    heap.libcrypto_too = true;
    for (size_t i = 0; i < library.cipher_count; i++)
        using += fail_while_using(library.ciphers[i]);
    printf("%zu %zu %zu\n", loading, using, library.cipher_count);
    close_library(&library);
    EXPECT(heap.provider_holds == 0);
    return 0;
}
