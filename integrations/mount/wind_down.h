/* What the keeper does with its device once it has been told to stop, and SIGKILL may follow. */
#ifndef LEA_MOUNT_WIND_DOWN_H
#define LEA_MOUNT_WIND_DOWN_H

#include "loop.h"

/*
 * Unmounts the device wherever it isn't busy, and flushes it down to the disk. A filesystem that
 * stays is made synchronous, so that a write to it succeeds only once it is safe. Repeat the call
 * until the device has gone. Failures go to syslog.
 */
void wind_down(const struct loop *loop);

#endif
