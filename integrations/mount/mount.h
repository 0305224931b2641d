/* The two uses of an open volume. If a signal interrupts either, it undoes its work and dies of it.
 */
#ifndef LEA_MOUNT_MOUNT_H
#define LEA_MOUNT_MOUNT_H

#include "request.h"

enum status mount_volume(const struct request *request);

/* Returns the command's exit status, unless that is 0 and the volume can't be closed. */
int run_on_volume(const struct request *request);

#endif
