/*
 * The exclusive lock that lea-cryptsetup, lea-mount and the nbdkit filter share on a volume.
 *
 * It has two parts: a claim on the underlying bytes (extent_claim.h), which holds whatever link,
 * loop device or partition names them, and a lock on the named file (file_lock.h). It survives
 * fork, and ends when the last copy of its descriptor closes, so a crash leaves nothing stale. It
 * is advisory.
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

/* Whether two paths name the very same bytes, which must then be locked only once. */
bool lea_is_same_file(const char *path, const char *other);

#endif
