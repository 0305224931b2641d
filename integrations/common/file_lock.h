/*
 * The open-file-description lock (fcntl) on a volume's own file, which other programs, containers
 * and NFS clients can see.
 *
 * cryptsetup takes flock() on images, and waits for it. Locally the two kinds of lock don't meet,
 * but on NFS and SMB flock() is itself a byte-range lock on the whole file, so ours must give way.
 */
#ifndef LEA_FILE_LOCK_H
#define LEA_FILE_LOCK_H

/* Which flock() callers our lock must not block, on NFS and SMB. */
enum lea_give_way {
    LEA_TO_WRITERS, /* block nobody: only check that nobody else has a lock */
    LEA_TO_READERS, /* block only writers: keep a shared lock */
};

/* Locks `fd`, which is open on `path`. Returns 0 or an errno: EBUSY if there is another lock. */
int lea_lock_file(int fd, const char *path, enum lea_give_way give_way);

#endif
