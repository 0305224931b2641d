#define _GNU_SOURCE /* asprintf */
#include "recovery/export_record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <openssl/evp.h>

#include "header.h"
#include "recovery/files.h"
#include "recovery/header_file.h"
#include "report.h"

enum {
    HASHED_SIZE = 1 << 20,
};

struct trailer {
    char text[64];
    uint8_t hash[32];
};

static const struct trailer blank = {
    "lea-cryptsetup: this header is being exported for decryption\n", {0}};

static struct trailer trailer_for(const char *device, uint64_t data_offset)
{
    struct trailer trailer = blank;
    uint64_t size = HASHED_SIZE;
    uint8_t *data = read_part(device, data_offset, &size);

    if (!EVP_Q_digest(NULL, "SHA256", NULL, data, (size_t)size, trailer.hash, NULL))
        fail(EXIT_REFUSED, "can't hash the data of %s", device);
    free(data);
    return trailer;
}

/* The hash makes the name ours, and lets a repair find it again. */
static char *name_beside(const char *file, const struct trailer *trailer)
{
    const uint8_t *hash = trailer->hash;
    char *name = NULL;

    if (asprintf(&name, "%s.%02x%02x%02x%02x.new", file, hash[0], hash[1], hash[2], hash[3]) < 0)
        fail(EXIT_NO_MEMORY, "out of memory");
    return name;
}

static void remove_file(const char *path)
{
    require(unlink(path) == 0 || errno == ENOENT, "remove", path);
}

const char *record_export(const char *file, const char *device)
{
    const struct trailer trailer = trailer_for(device, lea_read_header(device).data_offset);
    char *name = name_beside(file, &trailer);

    remove_file(name); /* the device has its header, so a killed run's copy is spare */

    const int fd = open_file(name, O_WRONLY | O_CREAT | O_EXCL);

    copy_part(fd, device, 0, layout_of_header(device).size);
    require(write(fd, &trailer, sizeof trailer) == sizeof trailer && fsync(fd) == 0 &&
                rename(name, file) == 0,
            "write", file);
    close(fd);
    flush_folder_of(file);
    return name;
}

static bool have_same_keyslots(const char *file, const char *device)
{
    const struct header_layout layout = layout_of_header(file);
    uint64_t size = layout.size - 2 * layout.copy_size, found_size = size;
    uint8_t *recorded = read_part(file, 2 * layout.copy_size, &size);
    uint8_t *found = read_part(device, 2 * layout.copy_size, &found_size);
    const bool are_same = size == found_size && memcmp(recorded, found, (size_t)size) == 0;

    free(recorded);
    free(found);
    return are_same;
}

static bool read_trailer(const char *file, struct trailer *trailer)
{
    uint64_t size = sizeof *trailer;
    uint8_t *bytes = read_part(file, layout_of_header(file).size, &size);

    memcpy(trailer, bytes, (size_t)size);
    free(bytes);
    return size == sizeof *trailer && memcmp(trailer->text, blank.text, sizeof blank.text) == 0;
}

bool undo_export(const char *file, const char *device)
{
    const struct lea_header header = lea_read_header(file);
    struct trailer recorded;

    if (header.version != 2 || header.conversion != LEA_NO_CONVERSION ||
        !read_trailer(file, &recorded))
        return false;

    const struct trailer found = trailer_for(device, header.data_offset);
    const bool has_same_data = memcmp(&found, &recorded, sizeof found) == 0;

    if (has_same_data && lea_read_header(device).version == 0)
        install_header(device, file);
    if (!has_same_data || !have_same_keyslots(file, device))
        fail(EXIT_REFUSED,
             "%s is left from a decryption that never began, but %s has changed since,\n"
             "or is another volume. Nothing was changed. If it opens without --header, move the "
             "file away.",
             file, device);
    align_copies(device, device);

    char *exported = name_beside(file, &recorded);

    remove_file(exported);
    free(exported);
    remove_file(file);
    flush_folder_of(file);
    return true;
}
