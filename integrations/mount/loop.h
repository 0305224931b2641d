/* Loop devices. */
#ifndef LEA_MOUNT_LOOP_H
#define LEA_MOUNT_LOOP_H

#include <stdbool.h>
#include <sys/types.h>

#define LOOP_PREFIX "/dev/loop"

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

#endif
