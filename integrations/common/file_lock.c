#define _GNU_SOURCE
#include "file_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/file.h>
#include <unistd.h>

/* SMB enforces locks against reads and writes, so a lock that stays must cover no data. */
#define BEYOND_ANY_DATA (INT64_MAX / 2)

/* These two return 0 or an errno. A length of 0 is the whole file. */
static int set_lock(int fd, short type, off_t length)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_len = length};

    if (fcntl(fd, F_OFD_SETLK, &range) == 0)
        return 0;
    return errno == EAGAIN || errno == EACCES ? EBUSY : errno;
}

static int look_for_rivals(int fd)
{
    struct flock rival = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

    if (fcntl(fd, F_OFD_GETLK, &rival) != 0)
        return errno;
    return rival.l_type == F_UNLCK ? 0 : EBUSY;
}

/* Tries it, since mount options decide as much as the type of filesystem does. */
static bool flock_meets_range_locks(int fd, const char *path)
{
    const int probe = open(path, O_RDONLY | O_CLOEXEC);

    if (probe < 0)
        return false;

    /* If it is refused, a writer has the file, and may be gone before our lock would notice. */
    const bool meets =
        flock(probe, LOCK_SH | LOCK_NB) == 0 ? look_for_rivals(fd) == EBUSY : errno == EWOULDBLOCK;

    close(probe);
    return meets;
}

int lea_lock_file(int fd, const char *path, enum lea_give_way give_way)
{
    const bool must_give_way = flock_meets_range_locks(fd, path);
    const bool is_writable = (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDWR;
    /* A shared lock needs the search too. Two that race may both lose, but they can't both win. */
    int error = set_lock(fd, is_writable && !must_give_way ? F_WRLCK : F_RDLCK, 0);

    if (error == 0)
        error = look_for_rivals(fd);
    if (error == 0 && must_give_way)
        error = set_lock(fd, F_UNLCK, give_way == LEA_TO_READERS ? BEYOND_ANY_DATA : 0);
    return error;
}
