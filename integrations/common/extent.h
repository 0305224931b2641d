/* Where a volume's bytes really are, beneath every partition and loop device. */
#ifndef LEA_EXTENT_H
#define LEA_EXTENT_H

#include <stdbool.h>
#include <stdint.h>

struct lea_extent {
    uint64_t device;     /* a whole disk, or the filesystem that holds a file */
    uint64_t inode;      /* 0 for a disk */
    uint64_t start, end; /* in bytes; the end is UINT64_MAX if nothing limits it */
};

/*
 * Finds the extent of an open file or block device. Never opens a loop device's backing file, which
 * may be deleted, renamed or unreadable. On failure, returns false and sets errno: ENODEV if /sys
 * or /dev doesn't show what lies beneath a device.
 */
bool lea_extent_of(int fd, struct lea_extent *extent);

bool lea_extents_overlap(const struct lea_extent *one, const struct lea_extent *other);

#endif
