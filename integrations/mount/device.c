#define _GNU_SOURCE
#include "device.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "header.h"
#include "keeper.h"
#include "medium.h"
#include "passphrase.h"
#include "process.h"
#include "volume_lock.h"

enum {
    TYPED_TRIES = 3,
    PATIENCE_MS = 60000,
    PATIENCE_WHILE_CLAIMED_MS = 2000,
};

/* The filter takes the lock for good. Trying it here spares the user a pointless prompt. */
static enum status try_lock(const char *path)
{
    const int lock = lea_lock_volume(path), error = errno;

    if (lock >= 0) {
        close(lock);
        return DONE;
    }
    warnx("%s: %s", path, lea_lock_error(error));
    return error == EBUSY ? BUSY : FAILED;
}

static enum status read_header(const struct request *request, struct lea_header *header)
{
    const char *const path = request->header != NULL ? request->header : request->image;
    enum status status = try_lock(request->image);

    if (status == DONE && request->header != NULL)
        status = try_lock(request->header);
    if (status != DONE)
        return status;

    *header = lea_read_header(path);
    if (header->version != 0)
        return DONE;
    warnx("%s has no valid LUKS header%s", path,
          request->header == NULL ? " (a detached one needs --header)" : "");
    return FAILED;
}

static enum status start_keeper(const struct request *request, unsigned sector_size,
                                struct passphrase *passphrase, struct device *device)
{
    struct keeper_report report = {.status = FAILED};
    int line[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, line) != 0) {
        warn("can't make a socket");
        return FAILED;
    }

    const pid_t command = getpid(), keeper = fork();

    if (keeper == 0) {
        close(line[0]);
        keep_volume(request, sector_size, passphrase, command, line[1]);
    }
    if (keeper < 0)
        warn("can't start a process");
    close(line[1]);
    if (keeper > 0 && await_input(line[0]) && read(line[0], &report, sizeof report) <= 0)
        warnx("the background process has died");
    if (report.status == DONE) {
        device->loop = report.loop;
        report.status = hold_device(device);
    }
    close(line[0]);
    if (report.status != DONE && keeper > 0)
        lea_wait_for_child(keeper);
    return report.status;
}

enum status open_device(const struct request *request, struct device *device)
{
    struct lea_header header;
    int tries = passphrase_is_typed(request) ? TYPED_TRIES : 1;
    enum status status = read_header(request, &header);

    if (status != DONE)
        return status;
    if (!request->read_only && is_write_protected(request->image)) {
        warnx("%s can't be written to: open it with --read-only", request->image);
        return FAILED;
    }

    const unsigned sector_size = (unsigned)header.sector_size;

    device->data_offset = header.data_offset;
    do {
        struct passphrase passphrase;

        if (read_passphrase(request, &passphrase) != DONE)
            return FAILED;
        status = defer_signals() ? start_keeper(request, sector_size, &passphrase, device) : FAILED;
        if (status == WRONG_PASSPHRASE)
            warnx("No key available with this passphrase.%s", likely_mistake(&passphrase));
        forget_passphrase(&passphrase);
        if (status != DONE)
            deliver_signals();
    } while (status == WRONG_PASSPHRASE && --tries > 0);
    return status;
}

enum status hold_device(struct device *device)
{
    device->fd = open(device->loop.path, O_RDONLY | O_CLOEXEC);
    if (device->fd < 0) {
        warn("%s", device->loop.path);
        return FAILED;
    }
    device->keeper = watch_process(keeper_of(&device->loop));
    return DONE;
}

/* As by a mount in another namespace, which won't end soon, unlike a passing look by udev. */
static bool is_claimed(const struct loop *loop)
{
    const int exclusive = open(loop->path, O_RDONLY | O_EXCL | O_CLOEXEC);

    if (exclusive < 0)
        return errno == EBUSY;
    close(exclusive);
    return false;
}

enum status close_device(const struct device *device)
{
    const int patience = is_claimed(&device->loop) ? PATIENCE_WHILE_CLAIMED_MS : PATIENCE_MS;
    struct pollfd ended = {.fd = device->keeper, .events = POLLIN};
    enum status status = DONE;

    if (fsync(device->fd) != 0) {
        warn("can't flush the volume");
        status = FAILED;
    }
    if (device->keeper < 0 || poll(&ended, 1, 0) > 0) {
        warnx("the volume's background process has died, so writes may have been lost");
        status = FAILED;
    }
    close(device->fd);
    if (device->keeper >= 0 && poll(&ended, 1, patience) <= 0) {
        warnx("%s is still in use, perhaps in another mount namespace: the volume stays open "
              "until that ends",
              device->loop.path);
        status = BUSY;
    }
    return status;
}
