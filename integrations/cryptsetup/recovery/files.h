/* The recovery's reads and writes of files and block devices. Each function exits if it fails. */
#ifndef LEA_FILES_H
#define LEA_FILES_H

#include <stdbool.h>
#include <stdint.h>

/* Unless `succeeded`, exits with "can't WHAT PATH" and the reason in errno. */
void require(bool succeeded, const char *what, const char *path);

/* Opens with O_CLOEXEC. A new file is readable only by its owner. */
int open_file(const char *path, int flags);

uint64_t size_of_file(const char *path);

/* Returns up to `*size` bytes from `offset`, to be freed. Sets `*size` to the number read. */
uint8_t *read_part(const char *path, uint64_t offset, uint64_t *size);

/* Copies the bytes from `start` to `end` of the file `source` to the same place in `fd`. */
void copy_part(int fd, const char *source, uint64_t start, uint64_t end);

/* Overwrites a part of a file or a device with random bytes. */
void wipe(const char *path, uint64_t offset, uint64_t size);

void flush(const char *path);

/* Syncs the folder that holds `path`, so that the file's creation or removal survives a crash. */
void flush_folder_of(const char *path);

#endif
