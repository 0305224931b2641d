#define _GNU_SOURCE
#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "report.h"

struct input open_input(const char *path)
{
    const bool is_stdin = path == NULL || strcmp(path, "-") == 0;
    struct input input = {
        .name = is_stdin ? "standard input" : path,
        .fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_NOCTTY),
    };

    require(input.fd >= 0 && fstat(input.fd, &input.status) == 0, "open", input.name);
    errno = EISDIR;
    require(!S_ISDIR(input.status.st_mode), "read", input.name);
    if (S_ISREG(input.status.st_mode) || S_ISBLK(input.status.st_mode)) {
        /* Standard input may have been read in part. A file of /proc may not know its end. */
        const off_t start = lseek(input.fd, 0, SEEK_CUR), end = lseek(input.fd, 0, SEEK_END);

        input.can_rewind = start >= 0;
        input.size = end > start ? (uint64_t)(end - start) : 0;
        require(start < 0 || lseek(input.fd, start, SEEK_SET) == start, "read", input.name);
    }
    return input;
}

size_t read_fully(const struct input *input, uint8_t *buffer, size_t size)
{
    size_t done = 0;

    for (ssize_t count = 1; done < size && count != 0; done += (size_t)count) {
        count = read(input->fd, buffer + done, size - done);
        require(count >= 0, "read", input->name);
    }
    return done;
}

void rewind_input(const struct input *input, uint64_t size)
{
    require(lseek(input->fd, -(off_t)size, SEEK_CUR) >= 0, "read again", input->name);
}

bool is_same_file(const struct input *input, const struct stat *other)
{
    const struct stat *own = &input->status;

    if (input->name == NULL || (own->st_mode & S_IFMT) != (other->st_mode & S_IFMT))
        return false;
    if (S_ISBLK(own->st_mode) || S_ISCHR(own->st_mode))
        return own->st_rdev == other->st_rdev;
    return own->st_dev == other->st_dev && own->st_ino == other->st_ino;
}
