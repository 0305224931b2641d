/*
 * A preload that gives the filesystem each trait that $ODD_FILESYSTEM names: no-tmpfile, no-links,
 * full-at-write and full-at-sync. It also shows a file that has the sticky bit as a block device.
 */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

enum {
    FREE_SPACE = 100000
};

static bool refuses(const char *trait, int error)
{
    const char *traits = getenv("ODD_FILESYSTEM");

    if (traits == NULL || strstr(traits, trait) == NULL)
        return false;
    errno = error;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc uses reserved names */
EXPORTED int open(const char *path, int flags, ...)
{
    const bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    va_list rest;

    va_start(rest, flags);

    const mode_t mode = is_unnamed || (flags & O_CREAT) ? va_arg(rest, mode_t) : 0;

    va_end(rest);
    return is_unnamed && refuses("no-tmpfile", EOPNOTSUPP) ? -1
                                                           : openat(AT_FDCWD, path, flags, mode);
}

EXPORTED int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    if (refuses("no-links", EPERM))
        return -1;
    return (int)syscall(SYS_linkat, from_folder, from, to_folder, to, flags);
}

EXPORTED ssize_t write(int fd, const void *bytes, size_t size)
{
    if (lseek(fd, 0, SEEK_CUR) > FREE_SPACE && refuses("full-at-write", ENOSPC))
        return -1;
    return syscall(SYS_write, fd, bytes, size);
}

EXPORTED int fsync(int fd)
{
    return refuses("full-at-sync", ENOSPC) ? -1 : (int)syscall(SYS_fsync, fd);
}

static int disguise(int result, struct stat *status)
{
    if (result == 0 && S_ISREG(status->st_mode) && (status->st_mode & S_ISVTX)) {
        status->st_mode ^= S_IFREG ^ S_IFBLK;
        status->st_rdev = status->st_ino;
    }
    return result;
}

EXPORTED int stat(const char *path, struct stat *status)
{
    return disguise(fstatat(AT_FDCWD, path, status, 0), status);
}

EXPORTED int fstat(int fd, struct stat *status)
{
    return disguise(fstatat(fd, "", status, AT_EMPTY_PATH), status);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
