#ifndef LEA_MOUNT_UNMOUNT_H
#define LEA_MOUNT_UNMOUNT_H

#include "request.h"

/* After DONE, everything written is on the disk and the lock is free. `folder` is canonical. */
enum status unmount_volume(const char *folder);

#endif
