/*
 * Starts nbdkit and nbdfuse. Each makes its "ready" file in the private folder once it serves.
 * Neither needs a signal to end: nbdfuse ends with its filesystem, and nbdkit when nbdfuse has
 * left.
 */
#ifndef LEA_MOUNT_SERVERS_H
#define LEA_MOUNT_SERVERS_H

#include <sys/types.h>

#include "passphrase.h"
#include "private_folder.h"
#include "request.h"

struct server {
    const char *name;
    pid_t pid; /* 0 unless it was started */
    int ended; /* from watch_process() */
};

/*
 * `log` becomes the server's standard error. The passphrase reaches nbdkit through a pipe. If the
 * volume doesn't open, nbdkit's exit status is an `enum status`.
 */
bool start_nbdkit(struct server *server, const struct request *request,
                  const struct private_folder *folder, const struct passphrase *passphrase,
                  int log);
bool start_nbdfuse(struct server *server, const struct request *request,
                   const struct private_folder *folder, int log);

#endif
