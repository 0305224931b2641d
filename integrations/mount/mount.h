/*
 * lea-mount's actions. If a signal interrupts mount_volume() or run_on_volume(), the function
 * undoes its work, and then the signal kills the process.
 */
#ifndef LEA_MOUNT_MOUNT_H
#define LEA_MOUNT_MOUNT_H

#include "request.h"

enum status mount_volume(const struct request *request);

/* Returns the command's exit status, unless that is 0 and the volume can't be closed. */
int run_on_volume(const struct request *request);

/* Unmounts `folder`, a canonical path. After DONE, all writes are on disk and the lock is free. */
enum status unmount_volume(const char *folder);

#endif
