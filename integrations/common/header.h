/* Reads LUKS headers for all the disk tools. Never writes. */
#ifndef LEA_HEADER_H
#define LEA_HEADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct crypt_device;
struct json_object;

/* The unit, in bytes, of LUKS's offsets and IVs, whatever the sector size. */
#define LEA_LUKS_UNIT 512

/* The flags of a conversion's bookkeeping segments, which follow the data segments. */
#define LEA_OLD_FORM "backup-previous"
#define LEA_NEW_FORM "backup-final"
#define LEA_MOVED_DATA "backup-moved-segment"

enum lea_conversion {
    LEA_NO_CONVERSION,
    LEA_CONVERTING,
    LEA_IN_LAST_STEP, /* the conversion was killed while rewriting the last of the data */
    LEA_CONVERTED,    /* all the data is in its new form, but the header still says "in progress" */
};

struct lea_header {
    int version;     /* 1 or 2, or 0 if there is no readable header */
    char cipher[80]; /* as --cipher takes it; during a conversion, the new one */
    bool lea_data;   /* during a conversion, on either side of it */
    size_t key_size; /* in bytes; 0 if there is no keyslot */
    size_t sector_size;
    uint64_t data_offset;            /* in bytes */
    uint32_t keyslots, lea_keyslots; /* bit n stands for keyslot n */

    /* The rest is LUKS2's, and zero for LUKS1. */
    uint32_t unbound_keyslots; /* those of `keyslots` whose key encrypts no data */
    enum lea_conversion conversion;
    uint64_t fixed_size; /* of the data, or 0 if that runs to the device's end */
    uint64_t iv_tweak;
    bool has_several_segments, has_integrity;
    bool has_other_requirements; /* besides the requirement that marks a conversion */
    bool has_digest_zero; /* each re-encryption alternates the key's digest between 0 and 1 */
};

/* Read the header at `path`, which may be NULL, or of the mapping `name`. Print nothing. */
struct lea_header lea_read_header(const char *path);
struct lea_header lea_read_header_of_mapping(const char *name);

/*
 * Returns the header loaded in libcryptsetup, or NULL. Free it with crypt_free(). Messages go to
 * the caller's log callback. Switches libcryptsetup's locking off from then on, because with
 * locking on, libcryptsetup repairs a header while loading it.
 */
struct crypt_device *lea_load_header(const char *path);
struct lea_header lea_describe_header(struct crypt_device *device);

/* Returns LUKS2's metadata, or NULL. Free it with json_object_put(). */
struct json_object *lea_header_metadata(struct crypt_device *device);

/* Queries on the metadata. Given a NULL object, each finds nothing. */
struct json_object *lea_member(struct json_object *object, const char *name);
uint64_t lea_number(struct json_object *object, const char *name); /* "dynamic" is 0 */
bool lea_lists(struct json_object *object, const char *array_name, const char *item);
const char *lea_segment_flagged(struct json_object *metadata, const char *flag); /* its id */
struct json_object *lea_segment(struct json_object *metadata, const char *id);
bool lea_is_data_segment(struct json_object *segment); /* not a bookkeeping segment */
struct json_object *lea_digest_of_segment(struct json_object *metadata, const char *id);

#endif
