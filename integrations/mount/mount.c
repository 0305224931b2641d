#define _GNU_SOURCE
#include "mount.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>

#include "device.h"
#include "diagnosis.h"
#include "process.h"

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
    struct device device;
    const enum status opened = open_device(request, &device);

    if (opened != DONE)
        return opened;

    const bool succeeded = run_mount(request, &device.loop);
    const bool is_there = is_mounted_on(&device.loop, request->folder);

    if (succeeded && is_there && !interrupted())
        return DONE;
    if (is_there)
        umount2(request->folder, MNT_DETACH | UMOUNT_NOFOLLOW);
    else if (!interrupted())
        explain_failed_mount(request, &device);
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
