/* Where loop devices are mounted, according to libmount. Each `folder` is a canonical path. */
#ifndef LEA_MOUNT_MOUNT_TABLE_H
#define LEA_MOUNT_MOUNT_TABLE_H

#include <stdbool.h>

#include "loop.h"

/* Returns the id of the topmost mount on `folder`, or -1 if there is none. */
int top_mount_id(const char *folder);

/*
 * Returns whether lea-mount attached the device of the topmost mount on `folder`. If so, sets
 * `*loop` to that device.
 */
bool find_mounted_volume(const char *folder, struct loop *loop);

/* Returns whether the topmost mount on `folder` is of this device. */
bool is_mounted_on(const struct loop *loop, const char *folder);

/* Returns whether the device has a mount that would remain after `folder` is unmounted. */
bool is_mounted_elsewhere(const struct loop *loop, const char *folder);

/* Calls `visit`, which may unmount, for each folder with the device on top, the newest first. */
void for_each_mount_point(const struct loop *loop, void (*visit)(const char *folder));

#endif
