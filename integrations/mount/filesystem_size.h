/* The size that a superblock gives its filesystem, which libblkid tells only from 2.39. */
#ifndef LEA_MOUNT_FILESYSTEM_SIZE_H
#define LEA_MOUNT_FILESYSTEM_SIZE_H

#include <stdint.h>

/*
 * Returns the size in bytes of the filesystem on `device`. `type` is libblkid's name for it.
 * Returns 0 for any type but ext2/3/4, XFS and Btrfs.
 */
uint64_t filesystem_size(int device, const char *type);

#endif
