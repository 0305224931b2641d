/* Where nbdkit and nbdfuse meet: a new folder under $TMPDIR that only its owner can enter. */
#ifndef LEA_MOUNT_PRIVATE_FOLDER_H
#define LEA_MOUNT_PRIVATE_FOLDER_H

#include <stdbool.h>

enum {
    PRIVATE_PATH_SIZE = 160
};

struct private_folder {
    char path[PRIVATE_PATH_SIZE];
    char socket[PRIVATE_PATH_SIZE];
    char nbdkit_ready[PRIVATE_PATH_SIZE], nbdfuse_ready[PRIVATE_PATH_SIZE];
    char fuse[PRIVATE_PATH_SIZE], plaintext[PRIVATE_PATH_SIZE]; /* a mount point, and its file */
};

/*
 * Creates the folder. Also changes out of the working directory, which would otherwise stay busy.
 * On failure, prints why and returns false.
 */
bool make_private_folder(struct private_folder *folder);

/* Removes the folder. The FUSE filesystem remains, without a name, while its file is open. */
void remove_private_folder(const struct private_folder *folder);

#endif
