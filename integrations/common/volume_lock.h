/*
 * The exclusive, advisory lock on a volume that lea-cryptsetup, lea-mount and the nbdkit filter
 * share.
 *
 * The lock has two parts. A claim on the underlying bytes (extent_claim.h) applies through any
 * link, loop device or partition. A file lock (file_lock.h) applies to the named file. The lock
 * survives fork(), and ends when the last copy of its descriptor closes, so a crash leaves nothing
 * stale.
 */
#ifndef LEA_VOLUME_LOCK_H
#define LEA_VOLUME_LOCK_H

#include <stdbool.h>

/*
 * Locks an image, a block device or a detached header, without waiting. Read access is enough.
 * Returns the close-on-exec descriptor that holds the lock, or -1 with errno set: EBUSY if it is
 * held already, even by this process, and ENOTBLK if the path is some other kind of file.
 * The descriptor is not the volume's: only keep it, pass it on, or close it.
 */
int lea_lock_volume(const char *path);

/*
 * Like lea_lock_volume(), for a caller that never makes cryptsetup or libcryptsetup take a write
 * lock. On NFS and SMB, other machines see this lock too.
 */
int lea_lock_volume_to_serve(const char *path);

/* Returns the message for an errno from lea_lock_volume(), to print after "PATH: ". */
const char *lea_lock_error(int error);

/* Returns whether two paths name the very same bytes, which must then be locked only once. */
bool lea_is_same_file(const char *path, const char *other);

#endif
