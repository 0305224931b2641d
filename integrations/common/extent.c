#define _GNU_SOURCE
#include "extent.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/loop.h>
#include <linux/major.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    SYSFS_SECTOR = 512,
    VALUE_SIZE = 128
};

/* Gives what follows `prefix` on a line of a block device's attribute in sysfs. */
static bool read_attribute(dev_t device, const char *name, const char *prefix,
                           char value[VALUE_SIZE])
{
    char path[96], line[VALUE_SIZE];
    bool found = false;

    snprintf(path, sizeof path, "/sys/dev/block/%u:%u/%s", major(device), minor(device), name);

    FILE *const file = fopen(path, "re");

    if (file == NULL)
        return false;
    while (!found && fgets(line, sizeof line, file) != NULL)
        found = strncmp(line, prefix, strlen(prefix)) == 0;
    fclose(file);
    if (found) {
        line[strcspn(line, "\n")] = '\0';
        snprintf(value, VALUE_SIZE, "%s", line + strlen(prefix));
    }
    return found;
}

static uint64_t saturating_sum(uint64_t one, uint64_t other)
{
    return one > UINT64_MAX - other ? UINT64_MAX : one + other;
}

/* Restates the extent in terms of the layer below, of which it saw `size` bytes from `offset`. */
static void descend(struct lea_extent *extent, uint64_t offset, uint64_t size)
{
    extent->start = saturating_sum(offset, extent->start);
    extent->end = saturating_sum(offset, extent->end < size ? extent->end : size);
}

/* Leaves an extent that is on a whole disk as it is. */
static bool leave_partition(struct lea_extent *extent)
{
    char type[VALUE_SIZE], start[VALUE_SIZE], size[VALUE_SIZE], disk[VALUE_SIZE], *colon;

    if (!read_attribute(extent->device, "uevent", "DEVTYPE=", type))
        return false;
    if (strcmp(type, "partition") != 0)
        return true;
    if (!read_attribute(extent->device, "start", "", start) ||
        !read_attribute(extent->device, "size", "", size) ||
        !read_attribute(extent->device, "../dev", "", disk))
        return false;
    descend(extent, strtoull(start, NULL, 10) * SYSFS_SECTOR,
            strtoull(size, NULL, 10) * SYSFS_SECTOR);

    const unsigned driver = (unsigned)strtoul(disk, &colon, 10);

    extent->device = makedev(driver, (unsigned)strtoul(colon + 1, NULL, 10));
    return true;
}

static int open_device(dev_t device)
{
    char name[VALUE_SIZE], path[sizeof "/dev/" + VALUE_SIZE];

    if (!read_attribute(device, "uevent", "DEVNAME=", name))
        return -1;
    snprintf(path, sizeof path, "/dev/%s", name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* `fd` is the extent's device. A partition answers the loop driver's requests for its disk. */
static bool leave_device(int fd, struct lea_extent *extent)
{
    struct loop_info64 loop = {0};

    if (!leave_partition(extent))
        return false;
    if (major(extent->device) != LOOP_MAJOR)
        return true;
    if (ioctl(fd, LOOP_GET_STATUS64, &loop) != 0)
        return errno == ENXIO; /* nothing is attached */
    descend(extent, loop.lo_offset, loop.lo_sizelimit != 0 ? loop.lo_sizelimit : UINT64_MAX);
    if (loop.lo_rdevice == 0) {
        extent->device = loop.lo_device;
        extent->inode = loop.lo_inode;
        return true;
    }
    extent->device = loop.lo_rdevice;
    return leave_partition(extent);
}

static bool is_attached_loop(const struct lea_extent *extent)
{
    char offset[VALUE_SIZE];

    return extent->inode == 0 && read_attribute(extent->device, "loop/offset", "", offset);
}

bool lea_extent_of(int fd, struct lea_extent *extent)
{
    struct stat status;

    if (fstat(fd, &status) != 0)
        return false;
    if (!S_ISBLK(status.st_mode)) {
        *extent = (struct lea_extent){status.st_dev, status.st_ino, 0, UINT64_MAX};
        return true;
    }
    *extent = (struct lea_extent){status.st_rdev, 0, 0, UINT64_MAX};

    bool known = leave_device(fd, extent);

    while (known && is_attached_loop(extent)) {
        const int lower = open_device(extent->device);

        known = lower >= 0 && leave_device(lower, extent);
        if (lower >= 0)
            close(lower);
    }
    if (!known)
        errno = ENODEV;
    return known;
}

bool lea_extents_overlap(const struct lea_extent *one, const struct lea_extent *other)
{
    return one->device == other->device && one->inode == other->inode && one->start < other->end &&
           other->start < one->end;
}
