#define _GNU_SOURCE
#include "mount.h"

#include <err.h>
#include <libmount.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>

#include "device.h"
#include "diagnosis.h"
#include "mount_table.h"
#include "process.h"

/* Whether mount(8), given these options, would mount some other device or change an old mount. */
static bool bypasses_the_device(const char *options)
{
    const unsigned long stacking = MNT_MS_LOOP | MNT_MS_OFFSET | MNT_MS_SIZELIMIT |
                                   MNT_MS_ENCRYPTION | MNT_MS_HASH_DEVICE | MNT_MS_ROOT_HASH |
                                   MNT_MS_ROOT_HASH_FILE | MNT_MS_HASH_OFFSET;
    unsigned long own_flags = 0, kernel_flags = 0;

    mnt_optstr_get_flags(options, &own_flags, mnt_get_builtin_optmap(MNT_USERSPACE_MAP));
    mnt_optstr_get_flags(options, &kernel_flags, mnt_get_builtin_optmap(MNT_LINUX_MAP));
    return (own_flags & stacking) != 0 || (kernel_flags & (MS_REMOUNT | MS_BIND | MS_MOVE)) != 0;
}

static void detach(const char *folder)
{
    if (umount2(folder, MNT_DETACH | UMOUNT_NOFOLLOW) != 0)
        warn("%s stays mounted", folder);
}

static bool run_mount(const struct request *request, const struct loop *loop)
{
    const char *argv[9] = {"mount"}, **next = argv + 1;

    if (request->type != NULL) {
        *next++ = "-t";
        *next++ = request->type;
    }
    if (request->options != NULL) {
        *next++ = "-o";
        *next++ = request->options;
    }
    if (request->read_only)
        *next++ = "-r";
    *next++ = loop->path;
    *next = request->folder;
    return run(argv) == 0;
}

enum status mount_volume(const struct request *request)
{
    if (request->options != NULL && bypasses_the_device(request->options)) {
        warnx("-o %s: lea-mount makes a new mount of its own loop device, so leave out loop, "
              "offset, sizelimit, encryption, verity.*, bind and remount",
              request->options);
        return FAILED;
    }

    struct device device;
    const enum status opened = open_device(request, &device);

    if (opened != DONE)
        return opened;

    const int earlier_mount = top_mount_id(request->folder);
    const bool succeeded = run_mount(request, &device.loop);
    const bool is_there = is_mounted_on(&device.loop, request->folder);
    struct loop other_volume;

    if (succeeded && is_there && !interrupted())
        return DONE;
    /* A mount helper may have put a device or a name of its own in between. */
    if (top_mount_id(request->folder) != earlier_mount &&
        !find_mounted_volume(request->folder, &other_volume)) {
        warnx("%s was not mounted straight from %s, so -u would not find it: unmounting it",
              request->folder, device.loop.path);
        detach(request->folder);
    } else if (!is_there && !interrupted()) {
        explain_failed_mount(request, &device);
    }
    for_each_mount_point(&device.loop, detach);
    close_device(&device);
    deliver_signals();
    return FAILED;
}

int run_on_volume(const struct request *request)
{
    struct device device;
    size_t count = 0;

    while (request->command[count] != NULL)
        count++;

    const char **const argv = calloc(count + 2, sizeof *argv);

    if (argv == NULL)
        err(FAILED, "--run");
    memcpy(argv, request->command, count * sizeof *argv);
    argv[count] = device.loop.path;

    int status = (int)open_device(request, &device);

    if (status == DONE) {
        const int of_command = run(argv), of_closing = (int)close_device(&device);

        status = of_command != 0 ? of_command : of_closing;
        deliver_signals();
    }
    free(argv);
    return status;
}
