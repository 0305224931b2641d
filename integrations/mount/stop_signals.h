/*
 * The stop signals, such as SIGTERM, in the keeper, nbdkit and nbdfuse. If a server exited on one,
 * the filesystem would lose the writes that are still in memory. So all three processes always
 * block these signals. When one is pending in any of them, the keeper closes the layers from the
 * top down.
 */
#ifndef LEA_MOUNT_STOP_SIGNALS_H
#define LEA_MOUNT_STOP_SIGNALS_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Blocks the stop signals in this process and its children. Returns a descriptor that becomes
 * readable when this process is sent one, or -1 with errno set.
 */
int block_stop_signals(void);

/* Returns whether a stop signal is pending in `process`. There is no notification, so poll. */
bool was_told_to_stop(pid_t process);

#endif
