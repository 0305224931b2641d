/* All that lea-cryptsetup itself writes to a LUKS2 header. Each function exits if it fails. */
#ifndef LEA_HEADER_FILE_H
#define LEA_HEADER_FILE_H

#include <stdbool.h>
#include <stdint.h>

#include "scratch.h"

struct json_object;

/* The start of each of a header's two copies. Numbers are big-endian. */
struct binary_header {
    uint8_t magic[6], version[2];
    uint8_t size[8]; /* with the JSON that follows */
    uint8_t sequence[8];
    char label[48], checksum_name[32];
    uint8_t salt[64];
    char uuid[40], subsystem[48];
    uint8_t offset[8], padding[184], checksum[64];
};

/* The first copy's, valid or not. False if the file can't be read or has none. */
bool peek_at_header(const char *path, struct binary_header *header);
uint64_t sequence_of(const struct binary_header *header);

struct scratch scratch_copy_of_header(const char *path);

/*
 * Saves the header in the working folder, and then gives it this metadata. After a kill at any
 * point, it has either the old metadata or the new.
 */
void replace_metadata(const char *path, struct json_object *metadata);

/* Puts a whole header back. It can be repeated after a kill. */
void restore_header(const char *path, const char *source);

/* Saves the header if it is valid, and then removes its file or, on a block device, zeroes it. */
void discard_header(const char *path);

/* Overwrites a part of a file or a device with random bytes. */
void wipe(const char *path, uint64_t offset, uint64_t size);

void flush(const char *path);

#endif
