/* lea-file's reader, on files that the input edits. It may release only what was sealed. */
#include <openssl/provider.h>

#include "format.h"
#include "input.h"
#include "lea/builtin.h"

enum {
    LONGEST_TEXT = 3 * CHUNK_SIZE,
    LONGEST_FILE = LONGEST_HEADER + 4 * SEALED_CHUNK_SIZE - 256,
    COST_AT = 9,
};

struct file {
    size_t size;
    uint8_t bytes[LONGEST_FILE];
};

static const struct secret key = {KEY, KEY_SIZE, {1}}, passphrase = {PASSPHRASE, 1, {'p'}};
static uint8_t text[LONGEST_TEXT];

/* Returns a number below `limit`, which is often close to a multiple of `step` past `start`. */
static size_t take_near(struct input *input, size_t start, size_t step, size_t limit)
{
    if (take_bool(input))
        return take_below(input, limit);

    const size_t boundary = start + step * take_below(input, 4);

    return (boundary + limit - 20 + take_below(input, 41)) % limit;
}

static size_t seal(struct file *file, size_t text_size)
{
    struct chunk_cipher cipher = {0};
    struct header header;

    EXPECT(start_sealing(&cipher, NULL, &header, &key) == NO_FAULT);
    memset(file, 0, sizeof *file);
    memcpy(file->bytes, header.bytes, header.size);
    EXPECT(seal_chunks(&cipher, file->bytes + header.size, &file->size, text, text_size, true) ==
           NO_FAULT);
    file->size += header.size;
    end_chunks(&cipher);
    return header.size;
}

static void edit(struct file *file, struct input *input, size_t header_size)
{
    const size_t at = take_near(input, header_size, SEALED_CHUNK_SIZE, LONGEST_FILE);
    const size_t from = take_near(input, header_size, SEALED_CHUNK_SIZE, LONGEST_FILE);

    switch (take_below(input, 4)) {
    case 0:
        file->size = at;
        break;
    case 1:
        file->bytes[at] ^= (uint8_t)take_below(input, 256);
        break;
    case 2:
        take(input, file->bytes + at % header_size, 1 + from % 10);
        break;
    default:
        memmove(file->bytes + at, file->bytes + from, LONGEST_FILE - (at > from ? at : from));
    }
}

static enum fault read_chunks(struct chunk_cipher *cipher, const uint8_t *bytes, size_t size,
                              size_t *released)
{
    uint8_t *sealed = exact_copy(bytes, size), *plain = exact_copy(bytes, size);
    const enum fault fault = open_chunks(cipher, plain, released, sealed, size, true);

    EXPECT(*released <= LONGEST_TEXT && memcmp(plain, text, *released) == 0);
    EXPECT(fault == NO_FAULT || *released == cipher->count * CHUNK_SIZE);
    free(sealed);
    free(plain);
    return fault;
}

static bool opens(const struct file *file, size_t *released)
{
    const size_t start = file->size < HEADER_START_SIZE ? file->size : HEADER_START_SIZE;
    const uint8_t cost = file->bytes[COST_AT];
    struct chunk_cipher cipher = {0};
    struct header header = {0};

    memcpy(header.bytes, file->bytes, start);
    if (check_header_start(&header, start) != NO_FAULT || file->size < header.size)
        return false;
    if (header.kind == PASSPHRASE && cost > 10 && cost <= 20)
        return false; /* scrypt would take too long */
    memcpy(header.bytes, file->bytes, header.size);

    enum fault fault =
        start_opening(&cipher, NULL, &header, header.kind == KEY ? &key : &passphrase);

    if (fault == NO_FAULT)
        fault = read_chunks(&cipher, file->bytes + header.size, file->size - header.size, released);
    end_chunks(&cipher);
    EXPECT(fault != OPENSSL_FAILED);
    return fault == NO_FAULT;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static OSSL_PROVIDER *provider;
    static struct file good, edited;
    struct input input = {data, size};
    const size_t text_size = take_near(&input, 0, CHUNK_SIZE, LONGEST_TEXT + 1);
    size_t released = 0;

    if (provider == NULL) {
        EXPECT(OSSL_PROVIDER_add_builtin(NULL, LEA_PROVIDER_NAME, lea_provider_init));
        provider = OSSL_PROVIDER_try_load(NULL, LEA_PROVIDER_NAME, 1);
        fill_with_noise(text, sizeof text);
    }

    const size_t header_size = seal(&good, text_size);

    edited = good;
    for (size_t edits = take_below(&input, 4); edits > 0; edits--)
        edit(&edited, &input, header_size);

    const bool is_intact =
        edited.size == good.size && memcmp(edited.bytes, good.bytes, good.size) == 0;

    EXPECT(opens(&edited, &released) == is_intact);
    EXPECT(is_intact ? released == text_size : released <= text_size);
    return 0;
}
