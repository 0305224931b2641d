#define _GNU_SOURCE
#include "private_folder.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loop.h"

enum {
    LONGEST_PARENT = 80
}; /* a socket's whole path has 107 bytes at most */

bool make_private_folder(struct private_folder *folder)
{
    const char *parent = getenv("TMPDIR");
    char path[LONGEST_PARENT + sizeof "/lea-mount.XXXXXX"];

    if (parent == NULL || parent[0] != '/' || strlen(parent) > LONGEST_PARENT)
        parent = "/tmp";
    snprintf(path, sizeof path, "%s/lea-mount.XXXXXX", parent);
    if (chdir("/") != 0 || mkdtemp(path) == NULL) {
        warn("can't make a folder in %s", parent);
        return false;
    }
    snprintf(folder->path, PRIVATE_PATH_SIZE, "%s", path);
    snprintf(folder->socket, PRIVATE_PATH_SIZE, "%s/socket", path);
    snprintf(folder->nbdkit_ready, PRIVATE_PATH_SIZE, "%s/nbdkit.pid", path);
    snprintf(folder->nbdfuse_ready, PRIVATE_PATH_SIZE, "%s/nbdfuse.pid", path);
    snprintf(folder->fuse, PRIVATE_PATH_SIZE, "%s/fuse", path);
    snprintf(folder->plaintext, PRIVATE_PATH_SIZE, "%s/fuse/" BACKING_FILE_PREFIX "%d", path,
             getpid());
    if (mkdir(folder->fuse, S_IRWXU) != 0) {
        warn("can't make %s", folder->fuse);
        rmdir(path);
        return false;
    }
    return true;
}

void remove_private_folder(const struct private_folder *folder)
{
    umount2(folder->fuse, MNT_DETACH | UMOUNT_NOFOLLOW);
    rmdir(folder->fuse);
    unlink(folder->socket);
    unlink(folder->nbdkit_ready);
    unlink(folder->nbdfuse_ready);
    if (rmdir(folder->path) != 0)
        warn("can't remove %s", folder->path);
}
