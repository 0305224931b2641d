#define _GNU_SOURCE
#include "wind_down.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/mount.h> /* which <sys/mount.h> clashes with; glibc 2.34 has no fspick() */
#include <string.h>
#include <sys/ioctl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <syslog.h>
#include <unistd.h>

#include "mount_table.h"

enum {
    UMOUNT_NOFOLLOW = 8
};

/* Unlike a remount to read-only, this works while files are open for writing. */
static bool make_synchronous(const char *folder)
{
    struct statvfs status;

    if (statvfs(folder, &status) != 0)
        return false;
    if (status.f_flag & (ST_RDONLY | ST_SYNCHRONOUS))
        return true;

    const int filesystem = (int)syscall(SYS_fspick, AT_FDCWD, folder, FSPICK_CLOEXEC);

    if (filesystem < 0)
        return false;

    const bool made =
        syscall(SYS_fsconfig, filesystem, FSCONFIG_SET_FLAG, "sync", NULL, 0) == 0 &&
        syscall(SYS_fsconfig, filesystem, FSCONFIG_CMD_RECONFIGURE, NULL, NULL, 0) == 0;

    close(filesystem);
    return made;
}

/* Once only, as a failure will recur at every call. */
static void report_failure(const char *what, const char *path)
{
    static bool reported;

    if (!reported)
        syslog(LOG_DAEMON | LOG_ERR, "can't %s %s: %s", what, path, strerror(errno));
    reported = true;
}

static void leave_mount_point(const char *folder)
{
    /* First, since it may outlive the unmounting in another mount namespace. */
    if (!make_synchronous(folder))
        report_failure("stop the caching of writes to", folder);
    syscall(SYS_umount2, folder, UMOUNT_NOFOLLOW);
}

void wind_down(const struct loop *loop)
{
    const int device = open(loop->path, O_RDONLY | O_CLOEXEC);

    if (device < 0)
        return;
    /* It may have been detached and given to someone else. While it is open, that can't happen. */
    if (keeper_of(loop) == getpid()) {
        for_each_mount_point(loop, leave_mount_point);
        /* BLKFLSBUF writes back the device's filesystem, even one with no mount point in sight. */
        if (ioctl(device, BLKFLSBUF, 0) != 0 || fsync(device) != 0)
            report_failure("flush", loop->path);
    }
    close(device);
}
