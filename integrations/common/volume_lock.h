/*
 * The exclusive lock that lea-cryptsetup, lea-mount and the nbdkit filter share on a volume.
 *
 * It is an open-file-description lock (fcntl) on the whole file, because cryptsetup takes flock()
 * on images itself. It follows the inode through links and renames, survives fork, and ends when
 * the last copy of its descriptor closes, so a crash leaves nothing stale. It is advisory.
 */
#ifndef LEA_VOLUME_LOCK_H
#define LEA_VOLUME_LOCK_H

#include <stdbool.h>

/*
 * Locks an image, a block device or a detached header, without waiting. Read access is enough.
 * Returns the close-on-exec descriptor that holds the lock, or -1 with errno set: EBUSY if it is
 * held already, even by this process, and ENOTBLK if the path is some other kind of file.
 */
int lea_lock_volume(const char *path);

/* Words for lea_lock_volume's errno, to follow "PATH: ". */
const char *lea_lock_error(int error);

/* Whether two paths name one existing file, which must then be locked only once. */
bool lea_is_same_file(const char *path, const char *other);

#endif
