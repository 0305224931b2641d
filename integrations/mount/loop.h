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
 * Attaches a free loop device to `file`, and returns a descriptor for the device. The device
 * detaches itself when its last user closes it. On failure, prints why and returns -1.
 */
int attach_loop(struct loop *loop, int file, unsigned sector_size, bool read_only);

/* Returns the process id of the device's keeper, or 0 if lea-mount didn't attach the device. */
pid_t keeper_of(const struct loop *loop);

#endif
