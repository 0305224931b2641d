/* evp_driver's commands for the pipeline calls, whose other end is support/batches.py. */
#include <string.h>

#include "evp_driver.h"
#include "pipeline_calls.h"

#define MAX_MESSAGES 33 /* one too many */

struct strings {
    size_t count;
    uint8_t *data[MAX_MESSAGES];
};

/* BYTES for each message, to the end of the line. */
static struct strings read_strings(void)
{
    struct strings strings = {0};

    while (more_words() && strings.count < MAX_MESSAGES)
        strings.data[strings.count++] = read_bytes().data;
    return strings;
}

/* ROUTE NAME KEY DIRECTION HAS_IVS IV_SIZE IV... The name "-" keeps the context's cipher. */
struct reply batch_init(void)
{
    EVP_CIPHER_CTX *context = read_route();
    const char *name = read_word();
    const struct buffer key = read_bytes();
    const bool encrypting = read_number() != 0;
    const bool has_ivs = read_number() != 0;
    const size_t iv_size = (size_t)read_number();
    struct strings given = read_strings();
    const uint8_t **ivs = has_ivs ? (const uint8_t **)given.data : NULL;

    if (context == NULL) {
        const int id = encrypting ? PIPELINE_ENCRYPT_INIT : PIPELINE_DECRYPT_INIT;
        pipeline_init_fn *init = (pipeline_init_fn *)direct(id)->function;

        return (struct reply){
            .status = init(direct_context, key.data, key.size, given.count, ivs, iv_size, NULL)};
    }

    EVP_CIPHER *cipher = strcmp(name, "-") != 0 ? crypto.EVP_CIPHER_fetch(NULL, name, NULL) : NULL;
    int (*init)(EVP_CIPHER_CTX *, const EVP_CIPHER *, const uint8_t *, size_t, size_t,
                const uint8_t **, size_t) = NULL;

    find_in_libcrypto(
        encrypting ? "EVP_CipherPipelineEncryptInit" : "EVP_CipherPipelineDecryptInit", &init);

    const int status = init(context, cipher, key.data, key.size, given.count, ivs, iv_size);

    crypto.EVP_CIPHER_free(cipher);
    return (struct reply){.status = status};
}

/* FAULTS is a sum of these. Each but the last two passes NULL for an array. */
enum {
    NO_OUT = 1,
    NO_WRITTEN = 2,
    NO_ROOM = 4,
    NO_IN = 8,
    NO_SIZE = 16,
    LAST_INPUT_IS_NULL = 32,
    LAST_INPUT_IS_ENDLESS = 64, /* its size and room are SIZE_MAX, but its buffers are as given */
};

struct pieces {
    long long faults;
    size_t count;
    struct buffer outputs[MAX_MESSAGES];
    uint8_t *out[MAX_MESSAGES];
    const uint8_t *in[MAX_MESSAGES];
    size_t written[MAX_MESSAGES], room[MAX_MESSAGES], size[MAX_MESSAGES];
};

#define UNLESS(fault, array) ((pieces.faults & (fault)) != 0 ? NULL : pieces.array)

/* PIECES: FAULTS, and then a TRANSFER for each message. */
static struct pieces read_pieces(void)
{
    struct pieces pieces = {.faults = read_number()};

    while (more_words() && pieces.count < MAX_MESSAGES) {
        const struct transfer io = read_transfer();
        const size_t i = pieces.count++;

        pieces.outputs[i] = io.out;
        pieces.out[i] = io.out.data;
        pieces.room[i] = io.out.size;
        pieces.in[i] = io.in.data;
        pieces.size[i] = io.in.size;
        pieces.written[i] = SIZE_MAX;
        if (!more_words() && (pieces.faults & LAST_INPUT_IS_NULL) != 0)
            pieces.in[i] = NULL;
        if (!more_words() && (pieces.faults & LAST_INPUT_IS_ENDLESS) != 0)
            pieces.size[i] = pieces.room[i] = SIZE_MAX;
    }
    return pieces;
}

/* For each message, how much was written, in four little-endian bytes, and all its buffer. */
static struct reply report(int status, const struct pieces *pieces)
{
    size_t size = 0;

    for (size_t i = 0; i < pieces->count; i++)
        size += sizeof(uint32_t) + pieces->outputs[i].size;

    const struct buffer all = new_buffer(size, 0);
    uint8_t *next = all.data;

    for (size_t i = 0; i < pieces->count; i++) {
        for (size_t byte = 0; byte < sizeof(uint32_t); byte++)
            *next++ = (uint8_t)(pieces->written[i] >> (8 * byte));
        if (pieces->outputs[i].size != 0)
            memcpy(next, pieces->outputs[i].data, pieces->outputs[i].size);
        next += pieces->outputs[i].size;
    }
    return (struct reply){status, (long long)size, all};
}

/* ROUTE PIECES */
struct reply batch_update(void)
{
    EVP_CIPHER_CTX *context = read_route();
    struct pieces pieces = read_pieces();
    uint8_t **out = UNLESS(NO_OUT, out);
    size_t *written = UNLESS(NO_WRITTEN, written);
    const size_t *room = UNLESS(NO_ROOM, room);
    const uint8_t **in = UNLESS(NO_IN, in);
    const size_t *size = UNLESS(NO_SIZE, size);

    if (context == NULL) {
        pipeline_update_fn *update = (pipeline_update_fn *)direct(PIPELINE_UPDATE)->function;

        return report(update(direct_context, pieces.count, out, written, room, in, size), &pieces);
    }

    int (*update)(EVP_CIPHER_CTX *, uint8_t **, size_t *, const size_t *, const uint8_t **,
                  const size_t *) = NULL;

    find_in_libcrypto("EVP_CipherPipelineUpdate", &update);
    return report(update(context, out, written, room, in, size), &pieces);
}

/* ROUTE PIECES, which have no input. */
struct reply batch_final(void)
{
    EVP_CIPHER_CTX *context = read_route();
    struct pieces pieces = read_pieces();
    uint8_t **out = UNLESS(NO_OUT, out);
    size_t *written = UNLESS(NO_WRITTEN, written);
    const size_t *room = UNLESS(NO_ROOM, room);

    if (context == NULL) {
        pipeline_final_fn *final = (pipeline_final_fn *)direct(PIPELINE_FINAL)->function;

        return report(final(direct_context, pieces.count, out, written, room), &pieces);
    }

    int (*final)(EVP_CIPHER_CTX *, uint8_t **, size_t *, const size_t *) = NULL;

    find_in_libcrypto("EVP_CipherPipelineFinal", &final);
    return report(final(context, out, written, room), &pieces);
}

/* ROUTE IS_SET SIZE TAG... Replies with the tags as they are afterwards. With none, passes NULL. */
struct reply batch_tags(void)
{
    EVP_CIPHER_CTX *context = read_route();
    const bool is_set = read_number() != 0;
    const size_t size = (size_t)read_number();
    struct strings tags = read_strings();
    uint8_t **array = tags.count != 0 ? tags.data : NULL;
    OSSL_PARAM params[] = {OSSL_PARAM_octet_ptr("pipeline-tag", &array, size), OSSL_PARAM_END};
    const int status = is_set ? set_params_of(context, params) : get_params_of(context, params);
    const struct buffer all = new_buffer(tags.count * size, 0);

    for (size_t i = 0; i < tags.count; i++)
        if (tags.data[i] != NULL)
            memcpy(all.data + i * size, tags.data[i], size);
    return (struct reply){status, (long long)all.size, all};
}
