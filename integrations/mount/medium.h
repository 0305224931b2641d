/* Questions about the image file or block device itself, under the encryption. */
#ifndef LEA_MOUNT_MEDIUM_H
#define LEA_MOUNT_MEDIUM_H

#include <stdbool.h>
#include <stdint.h>

bool is_write_protected(const char *path);

/*
 * Returns true if `path` is certainly all zeros from `offset` on. Gives up, and returns false, on a
 * long run of zeros that isn't a hole.
 */
bool is_blank_from(const char *path, uint64_t offset);

#endif
