/* Questions about the image file or block device itself, under the encryption. */
#ifndef LEA_MOUNT_MEDIUM_H
#define LEA_MOUNT_MEDIUM_H

#include <stdbool.h>
#include <stdint.h>

bool is_write_protected(const char *path);

/* Whether it is surely all zeros from `offset` on. It gives up on a long run that isn't a hole. */
bool is_blank_from(const char *path, uint64_t offset);

#endif
