/* What the user asks of lea-mount, and how it answers. */
#ifndef LEA_MOUNT_REQUEST_H
#define LEA_MOUNT_REQUEST_H

#include <stdbool.h>

struct request {
    const char *image;
    const char *header;   /* NULL if it is in the image */
    const char *key_file; /* NULL for a passphrase; "-" is standard input */
    bool read_only;

    const char *folder;
    const char *type, *options; /* for mount(8), or NULL */
    char **command;             /* to run on the device, in place of mounting it */
};

/* Exit statuses, numbered as cryptsetup's are. Whoever returns a failure has reported it. */
enum status {
    DONE = 0,
    FAILED = 1,
    WRONG_PASSPHRASE = 2,
    BUSY = 5,
};

#endif
