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

int main(void)
{
    struct library library;
    size_t using = 0;

    EXPECT(CRYPTO_set_mem_functions(allocate, reallocate, release));

    const size_t loading = fail_while_loading();

    EXPECT(open_library(&library));
    heap.libcrypto_too = true;
    for (size_t i = 0; i < library.cipher_count; i++)
        using += fail_while_using(library.ciphers[i]);
    printf("%zu %zu %zu\n", loading, using, library.cipher_count);
    close_library(&library);
    EXPECT(heap.provider_holds == 0);
    return 0;
}
