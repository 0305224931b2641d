/*
 * Usage: huge_update {CIPHER encrypt|decrypt}...
 *
 * Gives each cipher over 4 GiB in one update, and compares the result with that of small updates.
 * Both buffers are rows of windows. The input's all show the same memory. So do the output's, but
 * for a sample that has its own and is compared.
 */
#define _GNU_SOURCE /* memfd_create */

#include <sys/mman.h>
#include <unistd.h>

#include "cipher/bytes.h"
#include "harness.h"

/* Not a power of two, so that an offset cut to 32 bits reads other bytes. */
#define WINDOW ((size_t)3 << 19)
#define WINDOWS (((size_t)4 << 30) / WINDOW + 2)
#define HUGE_SIZE (WINDOWS * WINDOW)
#define SECTOR ((size_t)4096)

static uint8_t *huge_in;
static uint8_t *huge_out;

/* The last three lie before, across and after 4 GiB. */
static bool is_sampled(size_t window)
{
    return window % 256 == 0 || window >= WINDOWS - 3;
}

static uint8_t *map_windows(bool with_samples)
{
    const int access = PROT_READ | PROT_WRITE;
    const int file = memfd_create("window", 0);
    uint8_t *start = mmap(NULL, HUGE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    EXPECT(start != MAP_FAILED && file >= 0 && ftruncate(file, WINDOW) == 0);
    for (size_t i = 0; i < WINDOWS; i++) {
        uint8_t *window = start + i * WINDOW;

        if (with_samples && is_sampled(i))
            EXPECT(mprotect(window, WINDOW, access) == 0);
        else
            EXPECT(mmap(window, WINDOW, access, MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, 0) ==
                   window);
    }
    close(file);
    return start;
}

/* Checks output that belongs at `*position`, and moves past it. */
static void compare(size_t *position, const uint8_t *expected, size_t size)
{
    for (const size_t end = *position + size; *position < end;) {
        const size_t window = *position / WINDOW;
        const size_t stop = end < (window + 1) * WINDOW ? end : (window + 1) * WINDOW;

        EXPECT(!is_sampled(window) ||
               memcmp(huge_out + *position, expected, stop - *position) == 0);
        expected += stop - *position;
        *position = stop;
    }
}

static struct dispatch start(const struct library *library, const char *name, bool encrypting,
                             const EVP_CIPHER *cipher)
{
    const struct dispatch dispatch = open_dispatch(library, name, encrypting);
    unsigned padding = 0;
    size_t sector = SECTOR;
    OSSL_PARAM params[] = {OSSL_PARAM_uint(OSSL_CIPHER_PARAM_PADDING, &padding), OSSL_PARAM_END,
                           OSSL_PARAM_END};

    if (EVP_CIPHER_get_mode(cipher) == EVP_CIPH_XTS_MODE)
        params[1] = OSSL_PARAM_construct_size_t(LEA_CIPHER_PARAM_DATA_UNIT_SIZE, &sector);
    EXPECT(dispatch.init(dispatch.context, test_key, (size_t)EVP_CIPHER_get_key_length(cipher),
                         test_iv, (size_t)EVP_CIPHER_get_iv_length(cipher), params));
    return dispatch;
}

static size_t update(const struct dispatch *cipher, uint8_t *out, const uint8_t *in, size_t size)
{
    size_t written = 0;

    EXPECT(cipher->update(cipher->context, out, &written, size, in, size));
    return written;
}

static size_t final(const struct dispatch *cipher, uint8_t *out, size_t capacity)
{
    size_t written = 0;

    EXPECT(cipher->final(cipher->context, out, &written, capacity));
    return written;
}

/* For the modes that don't carry on from one update to the next: XTS, and CBC with stealing. */
static void carry_on(const struct dispatch *small, const EVP_CIPHER *cipher, size_t window)
{
    uint8_t iv[sizeof test_iv];
    OSSL_PARAM chain[] = {OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_UPDATED_IV, iv, sizeof iv),
                          OSSL_PARAM_END};

    if (EVP_CIPHER_get_mode(cipher) == EVP_CIPH_XTS_MODE) {
        memcpy(iv, test_iv, sizeof iv);
        lea_store_le64(iv, lea_load_le64(iv) + window * (WINDOW / SECTOR));
    } else if (EVP_CIPHER_get_flags(cipher) & EVP_CIPH_FLAG_CTS) {
        EXPECT(small->get_params(small->context, chain));
    } else {
        return;
    }
    EXPECT(small->init(small->context, NULL, 0, iv, sizeof iv, NULL));
}

static void check_plain(const struct library *library, const EVP_CIPHER *cipher, bool encrypting)
{
    static uint8_t piece[WINDOW];
    const char *name = EVP_CIPHER_get0_name(cipher);
    const struct dispatch huge = start(library, name, encrypting, cipher);
    const struct dispatch small = start(library, name, encrypting, cipher);
    const size_t written = update(&huge, huge_out, huge_in, HUGE_SIZE);
    size_t position = 0;

    EXPECT(written + final(&huge, huge_out + written, HUGE_SIZE - written) == HUGE_SIZE);
    for (size_t window = 0; window < WINDOWS; window++) {
        carry_on(&small, cipher, window);
        compare(&position, piece, update(&small, piece, huge_in, WINDOW));
    }
    compare(&position, piece, final(&small, piece, WINDOW));
    EXPECT(position == HUGE_SIZE);
    huge.free(huge.context);
    small.free(small.context);
}

/* The AAD is huge too. The tag is checked against small updates in the other direction. */
static void check_gcm(const struct library *library, const EVP_CIPHER *cipher, bool encrypting)
{
    static uint8_t piece[WINDOW];
    const char *name = EVP_CIPHER_get0_name(cipher);
    const struct dispatch huge = start(library, name, encrypting, cipher);
    const struct dispatch small = start(library, name, encrypting, cipher);
    const struct dispatch inverse = start(library, name, !encrypting, cipher);
    const struct dispatch *sender = encrypting ? &huge : &inverse;
    const struct dispatch *receiver = encrypting ? &inverse : &huge;
    uint8_t tag[TAG_SIZE];
    OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag, sizeof tag),
                           OSSL_PARAM_END};
    size_t position = 0;

    EXPECT(update(&huge, NULL, huge_in, HUGE_SIZE) == HUGE_SIZE);
    EXPECT(update(&huge, huge_out, huge_in, HUGE_SIZE) == HUGE_SIZE);
    for (size_t window = 0; window < WINDOWS; window++)
        update(&inverse, NULL, huge_in, WINDOW);
    for (size_t window = 0; window < WINDOWS; window++) {
        compare(&position, piece, update(&small, piece, huge_in, WINDOW));
        update(&inverse, piece, piece, WINDOW);
    }
    EXPECT(position == HUGE_SIZE);
    final(sender, NULL, 0);
    EXPECT(sender->get_params(sender->context, params));
    EXPECT(receiver->set_params(receiver->context, params));
    final(receiver, NULL, 0);
    huge.free(huge.context);
    small.free(small.context);
    inverse.free(inverse.context);
}

int main(int argc, char **argv)
{
    struct library library;

    EXPECT(argc > 1 && argc % 2 == 1 && open_library(&library));
    huge_in = map_windows(false);
    huge_out = map_windows(true);
    for (size_t i = 0; i < WINDOW; i += sizeof(uint64_t))
        lea_store_le64(huge_in + i, i * UINT64_C(0x9e3779b97f4a7c15));
    for (int i = 1; i < argc; i += 2) {
        EVP_CIPHER *cipher = EVP_CIPHER_fetch(library.context, argv[i], NULL);
        const bool encrypting = strcmp(argv[i + 1], "encrypt") == 0;

        fprintf(stderr, "%s %s\n", argv[i], argv[i + 1]);
        EXPECT(cipher != NULL);
        if (EVP_CIPHER_get_mode(cipher) == EVP_CIPH_GCM_MODE)
            check_gcm(&library, cipher, encrypting);
        else
            check_plain(&library, cipher, encrypting);
        EVP_CIPHER_free(cipher);
    }
    close_library(&library);
    return 0;
}
