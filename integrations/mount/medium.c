#define _GNU_SOURCE
#include "medium.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 64 << 10,
    MOST_CHUNKS = (256 << 20) / CHUNK_SIZE,
};

bool is_write_protected(const char *path)
{
    const int medium = open(path, O_RDWR | O_CLOEXEC);
    int read_only = 0;

    if (medium < 0)
        return errno == EROFS || errno == EACCES || errno == EPERM;
    ioctl(medium, BLKROGET, &read_only); /* such a device opens, and refuses each write */
    close(medium);
    return read_only != 0;
}

static bool has_only_zeros(int medium, off_t offset)
{
    static char chunk[CHUNK_SIZE];

    for (int chunks = 0; chunks < MOST_CHUNKS; chunks++) {
        const off_t data = lseek(medium, offset, SEEK_DATA); /* a block device gives EINVAL */

        if (data < 0 && errno == ENXIO)
            return true;
        if (data >= 0)
            offset = data;

        const ssize_t count = pread(medium, chunk, sizeof chunk, offset);

        if (count <= 0)
            return count == 0;
        if (chunk[0] != 0 || memcmp(chunk, chunk + 1, (size_t)count - 1) != 0)
            return false;
        offset += count;
    }
    return false;
}

bool is_blank_from(const char *path, uint64_t offset)
{
    const int medium = open(path, O_RDONLY | O_CLOEXEC);

    if (medium < 0)
        return false;

    const bool blank = has_only_zeros(medium, (off_t)offset);

    close(medium);
    return blank;
}
