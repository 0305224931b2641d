#include "transfer.h"

#include <inttypes.h>
#include <unistd.h>

#include <openssl/crypto.h>
#include <openssl/err.h>

#include "report.h"

/* Enough to make system calls rare, and few enough to stay in the second-level cache. */
enum {
    CHUNKS_AT_ONCE = 8,
};

void require_no_fault(const struct transfer *transfer, enum fault fault)
{
    const char *name = transfer->input->name;
    const uint64_t chunks = transfer->opener != NULL ? transfer->opener->count : 0;
    const uint64_t offset = transfer->header.size + chunks * SEALED_CHUNK_SIZE;
    const char *reason = ERR_reason_error_string(ERR_peek_error());

    switch (fault) {
    case NO_FAULT:
        return;
    case NOT_OUR_FORMAT:
        fail("%s is not in lea-file's format", name);
    case OPENSSL_ENC_FORMAT:
        fail("%s was written by `openssl enc`. Open it with the cipher and the options that wrote "
             "it, such as:\n    openssl enc -provider lea -d -lea-256-gcm-stream -pbkdf2 -in FILE "
             "-out PLAIN\nAdd -a if the file is Base64 text.",
             name);
    case LATER_VERSION:
        fail("%s has a later format version than 1: upgrade lea-file", name);
    case DAMAGED_HEADER:
        fail("%s has a damaged header", name);
    case WRONG_SECRET:
        fail("wrong %s for %s, or its header is damaged",
             transfer->header.kind == KEY ? "key" : "passphrase", name);
    case DAMAGED_CHUNK:
        fail("%s is damaged, in the chunk at offset %" PRIu64, name, offset);
    case DAMAGED_LAST_CHUNK:
        fail("%s is truncated or damaged, in its last chunk at offset %" PRIu64, name, offset);
    case TRUNCATED:
        fail("%s is truncated at offset %" PRIu64 ", where another chunk must follow", name,
             offset);
    case TOO_LONG:
        fail("%s is longer than the format's limit of 4 PiB", name);
    default:
        fail("OpenSSL failed: %s", reason != NULL ? reason : "it gave no reason");
    }
}

void read_header(struct transfer *transfer)
{
    struct header *header = &transfer->header;
    const struct input *input = transfer->input;

    if (isatty(input->fd))
        fail("ciphertext isn't read from a terminal: name the file");

    size_t size = read_fully(input, header->bytes, HEADER_START_SIZE);
    const enum fault fault = check_header_start(header, size);

    if (fault == NO_FAULT)
        size += read_fully(input, header->bytes + size, header->size - size);
    if (size == 0)
        fail("%s is empty: it is truncated at offset 0, or not in lea-file's format", input->name);
    if (fault == TRUNCATED || (fault == NO_FAULT && size < header->size))
        fail("%s is truncated at offset %zu, inside its header", input->name, size);
    require_no_fault(transfer, fault);
}

uint64_t move_data(const struct transfer *transfer, const char *activity)
{
    /* The cipher is fastest when its buffers start on a cache line. */
    static _Alignas(64) uint8_t plain[CHUNKS_AT_ONCE * CHUNK_SIZE];
    static _Alignas(64) uint8_t sealed[CHUNKS_AT_ONCE * SEALED_CHUNK_SIZE];
    const struct input *input = transfer->input;
    const struct output *output = transfer->output;
    const bool shares_terminal = isatty(input->fd) || (output != NULL && isatty(output->fd));
    const size_t wanted = transfer->opener != NULL ? sizeof sealed : sizeof plain;
    enum fault fault = NO_FAULT;
    uint64_t done = 0;

    for (bool is_end = false; !is_end && fault == NO_FAULT;) {
        size_t size = read_fully(input, transfer->opener != NULL ? sealed : plain, wanted);

        done += size;
        is_end = size < wanted;
        if (transfer->opener != NULL)
            fault = open_chunks(transfer->opener, plain, &size, sealed, size, is_end);
        /* Only the short last chunk makes a file valid, so none is sealed after a fault. */
        if (transfer->sealer != NULL)
            require_no_fault(transfer, seal_chunks(transfer->sealer, sealed, &size, plain, size,
                                                   is_end && fault == NO_FAULT));
        if (output != NULL)
            write_output(output, transfer->sealer != NULL ? sealed : plain, size);
        if (!shares_terminal)
            show_progress(activity, done, input->size);
    }
    OPENSSL_cleanse(plain, sizeof plain);
    require_no_fault(transfer, fault);
    erase_progress();
    return done;
}
