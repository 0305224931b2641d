/* A volume's plaintext as a block device, seen from outside its keeper (see keeper.h). */
#ifndef LEA_MOUNT_DEVICE_H
#define LEA_MOUNT_DEVICE_H

#include <stdint.h>

#include "loop.h"
#include "request.h"

struct device {
    struct loop loop;
    int fd;               /* keeps the device attached */
    int keeper;           /* from watch_process(), or -1 if it has died */
    uint64_t data_offset; /* of its ciphertext in the image, in bytes; from open_device() only */
};

/*
 * Reads the passphrase and unlocks the volume. On DONE, signals are deferred, and the device exists
 * while this process or a mount holds it. On failure, leaves nothing behind.
 */
enum status open_device(const struct request *request, struct device *device);

/* Fills in the rest of a device whose `loop` is known. */
enum status hold_device(struct device *device);

/* Flushes the device to the disk, releases it, and waits until the volume's lock is free. */
enum status close_device(const struct device *device);

#endif
