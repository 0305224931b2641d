/*
 * The background process that builds and owns the stack under a mount:
 *
 *     loop device -> nbdfuse's file -> Unix socket -> nbdkit with the LEA filter -> image
 *
 * Each layer is held only by the one above. Once they are connected the FUSE mount is detached and
 * the private folder removed, so the plaintext has no other name and there is no state to go stale.
 * When the device's last user goes, even by a plain umount, the kernel detaches it, nbdfuse sees
 * its filesystem end, nbdkit sees nbdfuse leave, and the keeper exits. So its exit means that the
 * lock is free. When it or a server is told to stop (see stop_signals.h), it sets that same chain
 * off from the top: it sends SIGTERM to the command, if that is still there, and unmounts.
 */
#ifndef LEA_MOUNT_KEEPER_H
#define LEA_MOUNT_KEEPER_H

#include "loop.h"
#include "passphrase.h"
#include "request.h"

struct keeper_report {
    enum status status;
    struct loop loop;
};

/*
 * Runs the keeper. Call it in a new child of `command`, with signals deferred. Sends one
 * keeper_report on the socket `line`, and holds the device until the other end closes. If the other
 * end closes or dies before the report, the keeper cancels its work.
 */
_Noreturn void keep_volume(const struct request *request, unsigned sector_size,
                           struct passphrase *passphrase, pid_t command, int line);

#endif
