#include "plaintext.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

#include "range_lock.h"

/* A request is cut into pieces, each either whole sectors or a part of one. */
struct piece {
    struct lea_range sectors;
    size_t skip, size; /* the request's bytes within those sectors */
};

static struct piece first_piece(const struct lea_volume *volume, size_t size, uint64_t offset,
                                bool writing)
{
    const size_t sector = volume->format.sector_size;
    const size_t skip = (size_t)(offset % sector);
    const size_t whole = size < LEA_MAX_RUN_SIZE ? size - size % sector : LEA_MAX_RUN_SIZE;
    const size_t span = skip != 0 || whole == 0 ? sector : whole;
    const uint64_t start = offset - skip;

    return (struct piece){
        .sectors = {.start = start, .end = start + span, .writing = writing},
        .skip = skip,
        .size = size < span - skip ? size : span - skip,
    };
}

static uint32_t span_of(const struct piece *piece)
{
    return (uint32_t)(piece->sectors.end - piece->sectors.start);
}

static int load(const struct lea_volume *volume, nbdkit_next *next, const struct piece *piece,
                uint8_t *text)
{
    const uint64_t start = piece->sectors.start;
    int error = EIO;

    if (next->pread(next, text, span_of(piece), volume->data_offset + start, 0, &error) != 0)
        return error;
    return lea_crypt_sectors(volume->cipher, false, start, text, text, span_of(piece)) ? 0 : EIO;
}

static int store(const struct lea_volume *volume, nbdkit_next *next, const struct piece *piece,
                 const uint8_t *text, uint8_t *scratch, uint32_t flags)
{
    const uint64_t start = piece->sectors.start;
    int error = EIO;

    if (!lea_crypt_sectors(volume->cipher, true, start, scratch, text, span_of(piece)) ||
        next->pwrite(next, scratch, span_of(piece), volume->data_offset + start, flags, &error))
        return error;
    return 0;
}

static int read_piece(const struct lea_volume *volume, nbdkit_next *next, const struct piece *piece,
                      uint8_t *text)
{
    if (piece->size == span_of(piece))
        return load(volume, next, piece, text);

    uint8_t sector[LEA_MAX_SECTOR_SIZE];
    const int error = load(volume, next, piece, sector);

    if (error == 0)
        memcpy(text, sector + piece->skip, piece->size);
    OPENSSL_cleanse(sector, span_of(piece));
    return error;
}

static int write_piece(const struct lea_volume *volume, nbdkit_next *next,
                       const struct piece *piece, const uint8_t *text, uint8_t *scratch,
                       uint32_t flags)
{
    const bool whole = piece->size == span_of(piece);

    if (whole && text != NULL)
        return store(volume, next, piece, text, scratch, flags);

    const int error = whole ? 0 : load(volume, next, piece, scratch);

    if (error != 0)
        return error;
    if (text != NULL)
        memcpy(scratch + piece->skip, text, piece->size);
    else
        memset(scratch + piece->skip, 0, piece->size);
    return store(volume, next, piece, scratch, scratch, flags);
}

int lea_read_plaintext(const struct lea_volume *volume, nbdkit_next *next, uint8_t *text,
                       size_t size, uint64_t offset)
{
    int error = 0;

    for (size_t done = 0; error == 0 && done < size;) {
        struct piece piece = first_piece(volume, size - done, offset + done, false);

        lea_range_lock(&piece.sectors);
        error = read_piece(volume, next, &piece, text + done);
        lea_range_unlock(&piece.sectors);
        done += piece.size;
    }
    return error;
}

int lea_write_plaintext(const struct lea_volume *volume, nbdkit_next *next, const uint8_t *text,
                        size_t size, uint64_t offset, uint32_t flags)
{
    const size_t room = size < LEA_MAX_RUN_SIZE ? size + LEA_MAX_SECTOR_SIZE : LEA_MAX_RUN_SIZE;
    uint8_t *scratch = malloc(room);
    int error = 0;

    if (scratch == NULL)
        return ENOMEM;
    for (size_t done = 0; error == 0 && done < size;) {
        struct piece piece = first_piece(volume, size - done, offset + done, true);

        lea_range_lock(&piece.sectors);
        error = write_piece(volume, next, &piece, text ? text + done : NULL, scratch, flags);
        lea_range_unlock(&piece.sectors);
        done += piece.size;
    }
    if (error != 0) /* otherwise it holds only ciphertext */
        OPENSSL_cleanse(scratch, room);
    free(scratch);
    return error;
}
