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

/* Reads the first copy's start, valid or not. Returns false unless it has LUKS2's magic. */
bool peek_at_header(const char *path, struct binary_header *header);

/* Where the parts of a valid header end, in bytes. */
struct header_layout {
    uint64_t copy_size; /* the second copy starts here, and the keyslots at twice this */
    uint64_t size;      /* with the keyslots */
};

struct header_layout layout_of_header(const char *path);

/* Returns a valid header's metadata, to be freed with json_object_put. */
struct json_object *read_metadata(const char *path);

/*
 * Returns a copy of the header in memory. The copy extends to the data offset, as cryptsetup
 * requires of a header file.
 */
struct scratch scratch_copy_of_header(const char *path);

/*
 * If one of the header's two copies is torn or out of date, rewrites it from the other. `data` is
 * the volume's device or image.
 */
void align_copies(const char *path, const char *data);

/* Gives a header new metadata. After a kill at any point, it has either the old or the new. */
void write_metadata(const char *path, const char *data, struct json_object *metadata);

/* Copies the header to a new file in the working folder, and tells the user its name. */
void save_header(const char *path);

/*
 * Writes the header at `source` to a device or a file, which is created if need be. The two sectors
 * with the magic go last, so that the header becomes valid only once all of it is on the disk.
 */
void install_header(const char *path, const char *source);

/*
 * Takes the lock under which cryptsetup changes this header, and returns the descriptor that holds
 * it. Until that is closed, no cryptsetup that we start can read the header.
 */
int lock_metadata(const char *path);

#endif
