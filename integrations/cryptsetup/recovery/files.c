#define _GNU_SOURCE
#include "recovery/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libcryptsetup.h>

#include "report.h"

enum {
    STEP = 1 << 20,
};

void require(bool succeeded, const char *what, const char *path)
{
    if (!succeeded)
        fail(EXIT_REFUSED, "can't %s %s: %s", what, path, strerror(errno));
}

int open_file(const char *path, int flags)
{
    const int fd = open(path, flags | O_CLOEXEC, 0600);

    require(fd >= 0, "open", path);
    return fd;
}

uint64_t size_of_file(const char *path)
{
    const int fd = open_file(path, O_RDONLY);
    const off_t size = lseek(fd, 0, SEEK_END);

    require(size >= 0, "measure", path);
    close(fd);
    return (uint64_t)size;
}

uint8_t *read_part(const char *path, uint64_t offset, uint64_t *size)
{
    const int fd = open_file(path, O_RDONLY);
    uint8_t *bytes = allocated(malloc((size_t)*size + 1));
    const ssize_t count = pread(fd, bytes, (size_t)*size, (off_t)offset);

    require(count >= 0, "read", path);
    close(fd);
    *size = (uint64_t)count;
    return bytes;
}

void copy_part(int fd, const char *source, uint64_t start, uint64_t end)
{
    require(lseek(fd, (off_t)start, SEEK_SET) >= 0, "make a copy of", source);
    while (start < end) {
        uint64_t size = end - start < STEP ? end - start : STEP;
        uint8_t *bytes = read_part(source, start, &size);

        errno = ENOSPC; /* which is what a short write means */
        require(size != 0 && write(fd, bytes, (size_t)size) == (ssize_t)size, "make a copy of",
                source);
        free(bytes);
        start += size;
    }
}

void wipe(const char *path, uint64_t offset, uint64_t size)
{
    struct crypt_device *device = NULL;

    if (size == 0) /* which would mean "to the end" */
        return;
    errno = -crypt_init(&device, path);
    require(device != NULL, "open", path);

    const int result =
        crypt_wipe(device, NULL, CRYPT_WIPE_RANDOM, offset, size, STEP, 0, NULL, NULL);

    errno = -result;
    require(result == 0, "wipe", path);
    crypt_free(device);
}

void flush(const char *path)
{
    const int fd = open_file(path, O_RDONLY);

    require(fsync(fd) == 0, "flush", path);
    close(fd);
}

void flush_folder_of(const char *path)
{
    char *copy = allocated(strdup(path));

    flush(dirname(copy));
    free(copy);
}
