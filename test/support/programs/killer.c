/*
 * A preload that kills its process group just before a chosen system call. The calls are counted
 * over all the processes of a command, which strace can't do.
 *
 * KILL_CALL names the call, and KILL_AT its number. Only calls on paths that start with KILL_UNDER
 * count. KILL_COUNT is a file that starts empty, and grows by a byte for each.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define INTERPOSED __attribute__((visibility("default")))

static const char *setting(const char *name)
{
    const char *value = getenv(name);

    return value != NULL ? value : "";
}

static void count(const char *call, int fd)
{
    const char *folder = setting("KILL_UNDER");
    char link[32], path[PATH_MAX] = {0};

    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (strcmp(call, setting("KILL_CALL")) != 0 || readlink(link, path, sizeof path - 1) < 0 ||
        strncmp(path, folder, strlen(folder)) != 0)
        return;

    const int counter = open(setting("KILL_COUNT"), O_WRONLY | O_APPEND | O_CLOEXEC);

    syscall(SYS_write, counter, ".", 1);
    if (lseek(counter, 0, SEEK_END) == strtol(setting("KILL_AT"), NULL, 10))
        kill(0, SIGKILL);
    close(counter);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
INTERPOSED int fsync(int fd)
{
    count("fsync", fd);
    return (int)syscall(SYS_fsync, fd);
}

INTERPOSED int fdatasync(int fd)
{
    count("fdatasync", fd);
    return (int)syscall(SYS_fdatasync, fd);
}

INTERPOSED ssize_t write(int fd, const void *bytes, size_t size)
{
    count("write", fd);
    return syscall(SYS_write, fd, bytes, size);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
