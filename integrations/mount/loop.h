/* Loop devices, and where they are mounted. */
#ifndef LEA_MOUNT_LOOP_H
#define LEA_MOUNT_LOOP_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* The name of the file behind a device of ours is this and the keeper's process id. */
#define BACKING_FILE_PREFIX "lea-mount."

struct loop {
    char path[32];
};

/*
 * Puts a free device over `file`. It detaches itself when its last user goes, and the descriptor
 * that is returned is the first. Reports a failure, and returns -1.
 */
int attach_loop(struct loop *loop, int file, unsigned sector_size, bool read_only);

/* The keeper of a device that lea-mount attached, or 0. */
pid_t keeper_of(const struct loop *loop);

/* Whether the topmost mount on `folder`, a canonical path, is of a loop device, and of which. */
bool find_mounted_loop(const char *folder, struct loop *loop);

/* Whether the topmost mount on `folder` is of this device. */
bool is_mounted_on(const struct loop *loop, const char *folder);

unsigned count_mounts(const struct loop *loop);

/* Where the device's mount number `index` is, counting from 0 in the order of mounting. */
bool find_mount_point(const struct loop *loop, unsigned index, char folder[PATH_MAX]);

#endif
