/*
 * SIGTERM and its kin, in the keeper and its servers. A server that obeyed one would pull the
 * device from under a filesystem with writes still in memory. So all three keep them blocked for
 * life, and one that is pending in any of them asks the keeper to close the layers from the top.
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
