/*
 * A preload that makes flock() a byte-range lock on the whole file, as it is on NFS and SMB. Where
 * the caller would wait, it exits instead, so that a test sees a hang without a clock.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    EXIT_WOULD_HANG = 99
};

__attribute__((visibility("default"))) int flock(int fd, int operation)
{
    struct flock whole_file = {.l_type = F_UNLCK, .l_whence = SEEK_SET};

    if (operation & (LOCK_SH | LOCK_EX))
        whole_file.l_type = operation & LOCK_EX ? F_WRLCK : F_RDLCK;
    if (fcntl(fd, F_OFD_SETLK, &whole_file) == 0)
        return 0;
    if (errno == EAGAIN && !(operation & LOCK_NB))
        _exit(EXIT_WOULD_HANG);
    return -1;
}
