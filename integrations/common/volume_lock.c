#define _GNU_SOURCE
#include "volume_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "extent.h"
#include "extent_claim.h"
#include "file_lock.h"

/* For writing if that is allowed. Sets errno if it fails. */
static int open_volume(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return -1;
    if (!S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode)) {
        errno = ENOTBLK;
        return -1;
    }

    const int writable = open(path, O_RDWR | O_CLOEXEC);

    return writable >= 0 ? writable : open(path, O_RDONLY | O_CLOEXEC);
}

/* A descriptor that is sent and never received stays open until the receiving socket closes. */
static int park(int sender, int fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    char byte = 0;
    struct iovec data = {.iov_base = &byte, .iov_len = 1};
    const struct msghdr message = {
        .msg_iov = &data,
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };
    struct cmsghdr *const rights = CMSG_FIRSTHDR(&message);

    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof fd);
    memcpy(CMSG_DATA(rights), &fd, sizeof fd);
    return sendmsg(sender, &message, 0) < 0 ? errno : 0;
}

/* One socket holds both parts: the claim as its name, and the locked file in its queue. */
static int lock(const char *path, enum lea_give_way give_way)
{
    const int file = open_volume(path);
    struct lea_extent extent;
    int ends[2], error;

    if (file < 0)
        return -1;
    if (!lea_extent_of(file, &extent) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error = errno;
        close(file);
        errno = error;
        return -1;
    }
    error = lea_claim_extent(ends[0], &extent);
    if (error == 0)
        error = lea_lock_file(file, path, give_way);
    if (error == 0)
        error = park(ends[1], file);
    close(file);
    close(ends[1]);
    if (error == 0)
        return ends[0];
    close(ends[0]);
    errno = error;
    return -1;
}

int lea_lock_volume(const char *path)
{
    return lock(path, LEA_TO_WRITERS);
}

int lea_lock_volume_to_serve(const char *path)
{
    return lock(path, LEA_TO_READERS);
}

const char *lea_lock_error(int error)
{
    if (error == EBUSY)
        return "the volume is in use: lea-mount, nbdkit, lea-cryptsetup or another program holds "
               "its lock";
    if (error == ENODEV)
        return "can't lock the volume: that needs /proc, /sys, and read access to any loop device "
               "beneath it";
    return error == ENOTBLK ? "not an image file or a block device" : strerror(error);
}

static bool find_extent(const char *path, struct lea_extent *extent)
{
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0)
        return false;

    const bool found = lea_extent_of(fd, extent);

    close(fd);
    return found;
}

bool lea_is_same_file(const char *path, const char *other)
{
    struct stat first, second;
    struct lea_extent one, two;

    if (stat(path, &first) != 0 || stat(other, &second) != 0)
        return false;
    if (first.st_dev == second.st_dev && first.st_ino == second.st_ino)
        return true;
    return (S_ISBLK(first.st_mode) || S_ISBLK(second.st_mode)) && find_extent(path, &one) &&
           find_extent(other, &two) && memcmp(&one, &two, sizeof one) == 0;
}
