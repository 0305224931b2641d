#define _GNU_SOURCE
#include "header_file.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <json.h>
#include <libcryptsetup.h>
#include <openssl/evp.h>

#include "header.h"
#include "report.h"

enum {
    JSON_OFFSET = 4096,
    LARGEST_COPY = 4 << 20,
    WIPE_STEP = 1 << 20,
};

static void require(bool succeeded, const char *what, const char *path)
{
    if (!succeeded)
        fail(EXIT_REFUSED, "can't %s %s: %s", what, path, strerror(errno));
}

/* For libcryptsetup's results. */
static void require_zero(int result, const char *what, const char *path)
{
    errno = -result;
    require(result == 0, what, path);
}

static uint64_t big_endian(const uint8_t field[8])
{
    uint64_t value;

    memcpy(&value, field, sizeof value);
    return be64toh(value);
}

uint64_t sequence_of(const struct binary_header *header)
{
    return big_endian(header->sequence);
}

bool peek_at_header(const char *path, struct binary_header *header)
{
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0)
        return false;

    const bool found = pread(fd, header, sizeof *header, 0) == sizeof *header &&
                       memcmp(header, "LUKS\xba\xbe\0\2", 8) == 0;

    close(fd);
    header->uuid[sizeof header->uuid - 1] = '\0';
    return found;
}

void flush(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);

    require(fd >= 0 && fsync(fd) == 0, "flush", path);
    close(fd);
}

static void copy_header(const char *path, int copy)
{
    struct crypt_device *device = lea_load_header(path);
    const int original = open(path, O_RDONLY | O_CLOEXEC);
    uint64_t metadata = 0, keyslots = 0;

    require(original >= 0 && device != NULL, "read", path);
    require_zero(crypt_get_metadata_size(device, &metadata, &keyslots), "measure", path);

    const size_t size = (size_t)(2 * metadata + keyslots);

    for (off_t done = 0; (size_t)done < size;)
        require(sendfile(copy, original, &done, size - (size_t)done) > 0, "copy the header of",
                path);
    close(original);
    crypt_free(device);
}

struct scratch scratch_copy_of_header(const char *path)
{
    const struct scratch copy = make_scratch("", 0);

    copy_header(path, copy.fd);
    return copy;
}

static void save_header(const char *path)
{
    char name[] = "LUKS2-before-repair-XXXXXX";
    const int copy = mkostemp(name, O_CLOEXEC);

    require(copy >= 0, "save a copy of the header in", "the working folder");
    copy_header(path, copy);
    require(fsync(copy) == 0, "write", name);
    close(copy);
    flush(".");
    warn("the old header is saved as %s. It holds keyslots:\n"
         "delete it once you have seen that the data is whole.",
         name);
}

/* The checksum covers a whole copy, with zeros in its own place. */
static void fill_copy(uint8_t *copy, size_t size, const char *json)
{
    struct binary_header *const start = (struct binary_header *)copy;
    const uint64_t sequence = htobe64(sequence_of(start) + 1);
    uint8_t sum[sizeof start->checksum] = {0};

    memcpy(start->sequence, &sequence, sizeof sequence);
    memset(start->checksum, 0, sizeof start->checksum);
    memset(copy + JSON_OFFSET, 0, size - JSON_OFFSET);
    if ((size_t)snprintf((char *)copy + JSON_OFFSET, size - JSON_OFFSET, "%s", json) >=
            size - JSON_OFFSET ||
        !EVP_Q_digest(NULL, start->checksum_name, NULL, copy, size, sum, NULL))
        fail(EXIT_REFUSED, "can't make the new header");
    memcpy(start->checksum, sum, sizeof sum);
}

/* Rewrites a copy that is torn or old from the other. Returns the size of each. */
static uint64_t align_copies(const char *path)
{
    struct crypt_device *device = lea_load_header(path);
    uint64_t size = 0;

    require(device != NULL, "read", path);
    require_zero(crypt_repair(device, CRYPT_LUKS2, NULL), "align the header's copies in", path);
    require_zero(crypt_get_metadata_size(device, &size, NULL), "measure", path);
    crypt_free(device);
    return size;
}

/* While one copy is written the other is valid, and of two valid ones the newer counts. */
static void write_metadata(const char *path, const char *json)
{
    const uint64_t size = align_copies(path);
    const int fd = open(path, O_RDWR | O_CLOEXEC);

    require(fd >= 0, "write", path);

    uint8_t *copy = allocated(malloc((size_t)size));

    for (off_t at = 0; at <= (off_t)size; at += (off_t)size) {
        require(pread(fd, copy, (size_t)size, at) == (ssize_t)size, "read", path);
        fill_copy(copy, (size_t)size, json);
        require(pwrite(fd, copy, (size_t)size, at) == (ssize_t)size && fsync(fd) == 0, "write",
                path);
    }
    free(copy);
    close(fd);
}

void replace_metadata(const char *path, json_object *metadata)
{
    const char *json = json_object_to_json_string_ext(metadata, JSON_C_TO_STRING_PLAIN |
                                                                    JSON_C_TO_STRING_NOSLASHESCAPE);
    const struct scratch rehearsal = scratch_copy_of_header(path);

    write_metadata(rehearsal.path, json);
    if (lea_read_header(rehearsal.path).version != 2)
        fail(EXIT_REFUSED, "libcryptsetup rejects the repaired header, so %s keeps its own", path);
    close(rehearsal.fd);
    save_header(path);
    write_metadata(path, json);
}

void restore_header(const char *path, const char *source)
{
    struct crypt_device *device = NULL;

    align_copies(source);
    flush(source);
    require_zero(crypt_init(&device, path), "open", path);
    require_zero(crypt_header_restore(device, CRYPT_LUKS2, source), "restore the header of", path);
    crypt_free(device);
}

static void overwrite(const char *path, crypt_wipe_pattern pattern, uint64_t offset, uint64_t size)
{
    struct crypt_device *device = NULL;

    require_zero(crypt_init(&device, path), "open", path);
    require_zero(crypt_wipe(device, NULL, pattern, offset, size, WIPE_STEP, 0, NULL, NULL), "wipe",
                 path);
    crypt_free(device);
}

void wipe(const char *path, uint64_t offset, uint64_t size)
{
    if (size != 0) /* which would mean "to the end" */
        overwrite(path, CRYPT_WIPE_RANDOM, offset, size);
}

void discard_header(const char *path)
{
    struct binary_header header;
    struct stat status;

    require(stat(path, &status) == 0 && peek_at_header(path, &header), "read", path);
    if (lea_read_header(path).version == 2)
        save_header(path);
    if (S_ISREG(status.st_mode)) {
        require(unlink(path) == 0, "remove", path);
        return;
    }

    const uint64_t size = big_endian(header.size);

    /* The first copy goes last, because it is the one that we recognise. */
    if (size >= JSON_OFFSET && size <= LARGEST_COPY)
        overwrite(path, CRYPT_WIPE_ZERO, size, JSON_OFFSET);
    overwrite(path, CRYPT_WIPE_ZERO, 0, JSON_OFFSET);
}
