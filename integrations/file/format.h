/*
 * The format of lea-file, version 1: our header, and then a message in C2SP's chunked encryption
 * with SHA-512 and LEA-256-GCM. docs/lea-file.md specifies it. Nothing here reads, writes or exits.
 */
#ifndef LEA_FILE_FORMAT_H
#define LEA_FILE_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <openssl/types.h>

enum {
    KEY_SIZE = 32,
    LONGEST_PASSPHRASE = 1024,
    CHUNK_SIZE = 16 << 10,
    TAG_SIZE = 16,
    SEALED_CHUNK_SIZE = CHUNK_SIZE + TAG_SIZE,
    NONCE_SIZE = 12,
    HEADER_START_SIZE = 9, /* enough to tell how long the header is */
    LONGEST_HEADER = 82,
};

enum secret_kind {
    KEY = 0,
    PASSPHRASE = 1,
};

struct secret {
    enum secret_kind kind;
    size_t size;
    uint8_t bytes[LONGEST_PASSPHRASE];
};

enum fault {
    NO_FAULT,
    NOT_OUR_FORMAT,
    OPENSSL_ENC_FORMAT,
    LATER_VERSION,
    DAMAGED_HEADER,
    WRONG_SECRET, /* or a damaged header, which the commitment can't tell apart */
    DAMAGED_CHUNK,
    DAMAGED_LAST_CHUNK, /* which may also have been cut, or had bytes added */
    TRUNCATED,
    TOO_LONG,
    OPENSSL_FAILED,
};

/* All that comes before the first chunk, including the specification's salt and commitment. */
struct header {
    enum secret_kind kind;
    size_t size;
    uint8_t bytes[LONGEST_HEADER];
};

/* Encrypts or decrypts the chunks of one file, in order. Starts as all zero. */
struct chunk_cipher {
    EVP_CIPHER_CTX *context;
    uint8_t base_nonce[NONCE_SIZE];
    uint64_t count; /* of the chunks that are done */
};

/*
 * Checks the first `size` bytes of `header->bytes`, and sets `kind` and the header's whole `size`.
 * Give HEADER_START_SIZE bytes, unless the file is shorter.
 */
enum fault check_header_start(struct header *header, size_t size);

/* Checks a whole header against `secret`, which is of its kind, and readies `cipher` to decrypt. */
enum fault start_opening(struct chunk_cipher *cipher, OSSL_LIB_CTX *library,
                         const struct header *header, const struct secret *secret);

/* Makes a header with fresh salts, and readies `cipher` to encrypt. */
enum fault start_sealing(struct chunk_cipher *cipher, OSSL_LIB_CTX *library, struct header *header,
                         const struct secret *secret);

/*
 * Both take whole chunks, and then the file's short last chunk if `is_end`. They set `*written` to
 * the size of the output. After a fault, open_chunks counts only the chunks that it has verified.
 */
enum fault seal_chunks(struct chunk_cipher *cipher, uint8_t *out, size_t *written,
                       const uint8_t *in, size_t size, bool is_end);
enum fault open_chunks(struct chunk_cipher *cipher, uint8_t *out, size_t *written,
                       const uint8_t *in, size_t size, bool is_end);

/* Frees and wipes what `cipher` holds. */
void end_chunks(struct chunk_cipher *cipher);

#endif
