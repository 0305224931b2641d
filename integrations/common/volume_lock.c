#define _GNU_SOURCE
#include "volume_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* These two return 0 or an errno. */
static int take(int fd, short type)
{
    struct flock whole_file = {.l_type = type, .l_whence = SEEK_SET};

    if (fcntl(fd, F_OFD_SETLK, &whole_file) == 0)
        return 0;
    return errno == EAGAIN || errno == EACCES ? EBUSY : errno;
}

/*
 * A read-only descriptor can take only a shared lock, so it takes that and then looks for other
 * holders. Two that race may both lose, but they can't both win.
 */
static int take_without_write_access(int fd)
{
    struct flock rival = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    const int error = take(fd, F_RDLCK);

    if (error != 0)
        return error;
    if (fcntl(fd, F_OFD_GETLK, &rival) != 0)
        return errno;
    return rival.l_type == F_UNLCK ? 0 : EBUSY;
}

int lea_lock_volume(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return -1;
    if (!S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode)) {
        errno = ENOTBLK;
        return -1;
    }

    const int writable = open(path, O_RDWR | O_CLOEXEC);
    const int fd = writable >= 0 ? writable : open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return -1;

    const int error = writable >= 0 ? take(fd, F_WRLCK) : take_without_write_access(fd);

    if (error == 0)
        return fd;
    close(fd);
    errno = error;
    return -1;
}

const char *lea_lock_error(int error)
{
    if (error == EBUSY)
        return "the volume is in use: lea-mount, nbdkit, lea-cryptsetup or another program holds "
               "its lock";
    return error == ENOTBLK ? "not an image file or a block device" : strerror(error);
}

bool lea_is_same_file(const char *path, const char *other)
{
    struct stat first, second;

    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
