#define _GNU_SOURCE
#include "loop.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/loop.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Returns the device's descriptor, or -1 with errno set: EBUSY if another process took it first. */
static int attach_free_loop(int control, struct loop *loop, const struct loop_config *config)
{
    const int number = ioctl(control, LOOP_CTL_GET_FREE);

    if (number < 0)
        return -1;
    snprintf(loop->path, sizeof loop->path, LOOP_PREFIX "%d", number);

    const int device = open(loop->path, O_RDWR | O_CLOEXEC);

    if (device < 0 || ioctl(device, LOOP_CONFIGURE, config) == 0)
        return device;

    const int error = errno;

    close(device);
    errno = error;
    return -1;
}

int attach_loop(struct loop *loop, int file, unsigned sector_size, bool read_only)
{
    const struct loop_config config = {
        .fd = (unsigned)file,
        .block_size = sector_size,
        .info.lo_flags = LO_FLAGS_AUTOCLEAR | (read_only ? LO_FLAGS_READ_ONLY : 0),
    };
    const int control = open("/dev/loop-control", O_RDWR | O_CLOEXEC);
    int device = -1;

    for (int tries = 100; control >= 0 && tries > 0; tries--) {
        device = attach_free_loop(control, loop, &config);
        if (device >= 0 || (errno != EBUSY && errno != ENXIO))
            break;
        usleep(10000);
    }
    if (device < 0)
        warn("can't set up a loop device");
    if (control >= 0)
        close(control);
    return device;
}

pid_t keeper_of(const struct loop *loop)
{
    static const char prefix[] = "/" BACKING_FILE_PREFIX; /* its FUSE mount is detached */
    char path[96], backing_file[64] = "", *end;

    snprintf(path, sizeof path, "/sys/block/%s/loop/backing_file", loop->path + strlen("/dev/"));

    FILE *const attribute = fopen(path, "re");

    if (attribute == NULL)
        return 0;

    const bool is_ours = fgets(backing_file, sizeof backing_file, attribute) != NULL &&
                         strncmp(backing_file, prefix, strlen(prefix)) == 0;

    fclose(attribute);
    if (!is_ours)
        return 0;

    const long keeper = strtol(backing_file + strlen(prefix), &end, 10);

    return keeper > 0 && keeper <= INT_MAX && (*end == '\n' || *end == ' ') ? (pid_t)keeper : 0;
}
