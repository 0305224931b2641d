#define _GNU_SOURCE
#include "recovery/header_file.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <json.h>
#include <libcryptsetup.h>
#include <openssl/evp.h>

#include "header.h"
#include "recovery/files.h"
#include "report.h"

#define LOCK_FOLDER "/run/cryptsetup"

enum {
    JSON_OFFSET = 4096,
    MAGIC_SECTOR_SIZE = sizeof(struct binary_header),
};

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

static struct crypt_device *load(const char *path)
{
    struct crypt_device *device = lea_load_header(path);

    if (device == NULL)
        fail(EXIT_REFUSED, "can't read the header of %s", path);
    return device;
}

struct header_layout layout_of_header(const char *path)
{
    struct crypt_device *device = load(path);
    uint64_t copy_size = 0, keyslots_size = 0;

    errno = EINVAL;
    require(crypt_get_metadata_size(device, &copy_size, &keyslots_size) == 0, "measure", path);
    crypt_free(device);
    return (struct header_layout){copy_size, 2 * copy_size + keyslots_size};
}

json_object *read_metadata(const char *path)
{
    struct crypt_device *device = load(path);
    json_object *metadata = allocated(lea_header_metadata(device));

    crypt_free(device);
    return metadata;
}

struct scratch scratch_copy_of_header(const char *path)
{
    const struct scratch copy = make_scratch("", (off_t)lea_read_header(path).data_offset);

    copy_part(copy.fd, path, 0, layout_of_header(path).size);
    return copy;
}

void save_header(const char *path)
{
    char name[] = "LUKS2-before-repair-XXXXXX";
    const int copy = mkostemp(name, O_CLOEXEC);

    require(copy >= 0, "save a copy of the header in", "the working folder");
    copy_part(copy, path, 0, layout_of_header(path).size);
    require(fsync(copy) == 0, "write", name);
    close(copy);
    flush_folder_of(name);
    warn("the old header is saved as %s. It holds keyslots:\n"
         "delete it once you have seen that the data is whole.",
         name);
}

/* libcryptsetup checks that the data's device reaches the data, which a header's file may not. */
void align_copies(const char *path, const char *data)
{
    struct crypt_device *device = load(path);
    int result = crypt_set_data_device(device, data);

    if (result == 0)
        result = crypt_repair(device, CRYPT_LUKS2, NULL);
    errno = -result;
    require(result == 0, "align the header's copies in", path);
    crypt_free(device);
}

/* The checksum covers a whole copy, with zeros in its own place. */
static void fill_copy(uint8_t *copy, size_t size, const char *json)
{
    struct binary_header *const start = (struct binary_header *)copy;
    uint8_t sum[sizeof start->checksum] = {0};
    uint64_t sequence;

    memcpy(&sequence, start->sequence, sizeof sequence);
    sequence = htobe64(be64toh(sequence) + 1);
    memcpy(start->sequence, &sequence, sizeof sequence);
    memset(start->checksum, 0, sizeof start->checksum);
    memset(copy + JSON_OFFSET, 0, size - JSON_OFFSET);
    if ((size_t)snprintf((char *)copy + JSON_OFFSET, size - JSON_OFFSET, "%s", json) >=
            size - JSON_OFFSET ||
        !EVP_Q_digest(NULL, start->checksum_name, NULL, copy, size, sum, NULL))
        fail(EXIT_REFUSED, "can't make the new header");
    memcpy(start->checksum, sum, sizeof sum);
}

/* While one copy is written the other is valid, and of two valid ones the newer counts. */
void write_metadata(const char *path, const char *data, json_object *metadata)
{
    const char *json = json_object_to_json_string_ext(metadata, JSON_C_TO_STRING_PLAIN |
                                                                    JSON_C_TO_STRING_NOSLASHESCAPE);
    const size_t size = (size_t)layout_of_header(path).copy_size;
    const int fd = open_file(path, O_RDWR);
    uint8_t *copy = allocated(malloc(size));

    align_copies(path, data);
    for (off_t at = 0; at <= (off_t)size; at += (off_t)size) {
        require(pread(fd, copy, size, at) == (ssize_t)size, "read", path);
        fill_copy(copy, size, json);
        require(pwrite(fd, copy, size, at) == (ssize_t)size && fsync(fd) == 0, "write", path);
    }
    free(copy);
    close(fd);
}

void install_header(const char *path, const char *source)
{
    const struct header_layout layout = layout_of_header(source);
    const int fd = open_file(path, O_WRONLY | O_CREAT);

    copy_part(fd, source, MAGIC_SECTOR_SIZE, layout.copy_size);
    copy_part(fd, source, layout.copy_size + MAGIC_SECTOR_SIZE, layout.size);
    require(fsync(fd) == 0, "write", path);
    flush_folder_of(path);
    copy_part(fd, source, 0, MAGIC_SECTOR_SIZE);
    copy_part(fd, source, layout.copy_size, layout.copy_size + MAGIC_SECTOR_SIZE);
    require(fsync(fd) == 0, "write", path);
    close(fd);
}

/* cryptsetup locks an image itself. For a block device it locks a file, and may then remove it. */
int lock_metadata(const char *path)
{
    char name[sizeof LOCK_FOLDER "/L_4294967295:4294967295"];
    struct stat status;

    require(stat(path, &status) == 0, "lock", path);

    const bool is_device = S_ISBLK(status.st_mode);

    if (is_device) {
        snprintf(name, sizeof name, LOCK_FOLDER "/L_%u:%u", major(status.st_rdev),
                 minor(status.st_rdev));
        require(mkdir(LOCK_FOLDER, 0700) == 0 || errno == EEXIST, "create", LOCK_FOLDER);
    }
    for (;;) {
        const int fd = is_device ? open_file(name, O_RDWR | O_CREAT) : open_file(path, O_RDWR);

        require(flock(fd, LOCK_EX) == 0 && fstat(fd, &status) == 0, "lock", path);
        if (!is_device || status.st_nlink != 0)
            return fd;
        close(fd);
    }
}
