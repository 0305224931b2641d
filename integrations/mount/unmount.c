#define _GNU_SOURCE
#include "mount.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mount.h>
#include <unistd.h>

#include "device.h"
#include "mount_table.h"

/* umount(2) would hide a failure to write. */
static enum status write_back(const char *folder)
{
    const int root = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool written = root >= 0 && syncfs(root) == 0;

    if (!written)
        warn("%s: not everything could be written", folder);
    if (root >= 0)
        close(root);
    return written ? DONE : FAILED;
}

enum status unmount_volume(const char *folder)
{
    struct device device;

    if (!find_mounted_volume(folder, &device.loop)) {
        warnx("%s: lea-mount has mounted nothing there", folder);
        return FAILED;
    }
    if (is_mounted_elsewhere(&device.loop, folder)) {
        warnx("%s: the filesystem is also mounted elsewhere: see `findmnt %s`", folder,
              device.loop.path);
        return BUSY;
    }
    if (hold_device(&device) != DONE)
        return FAILED;

    const enum status written = write_back(folder);

    if (umount2(folder, UMOUNT_NOFOLLOW) != 0) {
        const enum status status = errno == EBUSY ? BUSY : FAILED;

        warn("%s stays mounted", folder);
        return status;
    }

    const enum status closed = close_device(&device);

    return written != DONE ? written : closed;
}
