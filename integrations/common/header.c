#include "header.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <json.h>
#include <libcryptsetup.h>

#include "ciphers.h"

json_object *lea_member(json_object *object, const char *name)
{
    return name != NULL ? json_object_object_get(object, name) : NULL;
}

/* libcryptsetup has checked that it is a number in a string. */
uint64_t lea_number(json_object *object, const char *name)
{
    const char *text = json_object_get_string(lea_member(object, name));

    return text != NULL ? strtoull(text, NULL, 10) : 0;
}

bool lea_lists(json_object *object, const char *array_name, const char *item)
{
    json_object *array = lea_member(object, array_name);

    for (size_t i = 0; array != NULL && item != NULL && i < json_object_array_length(array); i++) {
        if (strcmp(json_object_get_string(json_object_array_get_idx(array, i)), item) == 0)
            return true;
    }
    return false;
}

json_object *lea_segment(json_object *metadata, const char *id)
{
    return lea_member(lea_member(metadata, "segments"), id);
}

const char *lea_segment_flagged(json_object *metadata, const char *flag)
{
    json_object_iter each;

    if (metadata == NULL)
        return NULL;
    json_object_object_foreachC (lea_member(metadata, "segments"), each) {
        if (lea_lists(each.val, "flags", flag))
            return each.key;
    }
    return NULL;
}

json_object *lea_digest_of_segment(json_object *metadata, const char *id)
{
    json_object_iter each;

    if (metadata == NULL)
        return NULL;
    json_object_object_foreachC (lea_member(metadata, "digests"), each) {
        if (lea_lists(each.val, "segments", id))
            return each.val;
    }
    return NULL;
}

json_object *lea_header_metadata(struct crypt_device *device)
{
    const char *text = NULL;

    return crypt_dump_json(device, &text, 0) == 0 ? json_tokener_parse(text) : NULL;
}

bool lea_is_data_segment(json_object *segment)
{
    return segment != NULL && !lea_lists(segment, "flags", LEA_OLD_FORM) &&
           !lea_lists(segment, "flags", LEA_NEW_FORM) &&
           !lea_lists(segment, "flags", LEA_MOVED_DATA);
}

/* Whether a segment has the key and the cipher of the one with this flag. */
static bool has_form(json_object *metadata, const char *id, const char *flag)
{
    static const char *const fields[] = {"type", "encryption", "sector_size"};
    const char *model = lea_segment_flagged(metadata, flag);

    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (!json_object_equal(lea_member(lea_segment(metadata, id), fields[i]),
                               lea_member(lea_segment(metadata, model), fields[i])))
            return false;
    }
    return lea_digest_of_segment(metadata, id) == lea_digest_of_segment(metadata, model);
}

/*
 * The end has come when every data segment but the hot one, which a step is rewriting, has the new
 * form. The hot one says nothing: it is listed in its new form, and under both keys.
 */
static enum lea_conversion stage_of(json_object *metadata, const struct lea_header *header)
{
    const char *hot = lea_segment_flagged(metadata, "in-reencryption");
    json_object_iter each;

    json_object_object_foreachC (lea_member(metadata, "segments"), each) {
        if (lea_is_data_segment(each.val) && (hot == NULL || strcmp(each.key, hot) != 0) &&
            (!has_form(metadata, each.key, LEA_NEW_FORM) ||
             has_form(metadata, each.key, LEA_OLD_FORM)))
            return LEA_CONVERTING;
    }
    if (hot != NULL)
        return LEA_IN_LAST_STEP;
    return header->has_several_segments ? LEA_CONVERTING : LEA_CONVERTED;
}

/* What the API doesn't tell: it has only a conversion's new cipher, and an IV offset of 0. */
static void read_segments(json_object *metadata, struct lea_header *header)
{
    json_object_iter each;

    header->fixed_size = lea_number(lea_segment(metadata, "0"), "size");
    header->iv_tweak = lea_number(lea_segment(metadata, "0"), "iv_tweak");
    header->has_integrity = lea_member(lea_segment(metadata, "0"), "integrity") != NULL;
    header->has_several_segments = lea_is_data_segment(lea_segment(metadata, "1"));
    json_object_object_foreachC (lea_member(metadata, "segments"), each) {
        if (lea_is_named_by(json_object_get_string(lea_member(each.val, "encryption"))))
            header->lea_data = true;
    }
}

static bool read_luks2(struct crypt_device *device, struct lea_header *header)
{
    const uint32_t converting =
        CRYPT_REQUIREMENT_ONLINE_REENCRYPT | CRYPT_REQUIREMENT_OFFLINE_REENCRYPT;
    uint32_t required = 0;

    if (crypt_persistent_flags_get(device, CRYPT_FLAGS_REQUIREMENTS, &required) != 0)
        return false;

    json_object *metadata = lea_header_metadata(device);

    if (metadata == NULL)
        return false;
    read_segments(metadata, header);
    header->has_other_requirements = (required & ~converting) != 0;
    header->has_digest_zero = lea_lists(lea_member(lea_member(metadata, "digests"), "0"), //
                                        "segments", "0");
    if ((required & converting) != 0)
        header->conversion = stage_of(metadata, header);
    json_object_put(metadata);
    return true;
}

static void read_keyslots(struct crypt_device *device, struct lea_header *header)
{
    for (int slot = 0; slot < crypt_keyslot_max(crypt_get_type(device)) && slot < 32; slot++) {
        size_t key_size = 0;

        if (crypt_keyslot_status(device, slot) < CRYPT_SLOT_ACTIVE)
            continue;
        header->keyslots |= UINT32_C(1) << slot;
        if (crypt_keyslot_status(device, slot) == CRYPT_SLOT_UNBOUND)
            header->unbound_keyslots |= UINT32_C(1) << slot;
        if (lea_is_named_by(crypt_keyslot_get_encryption(device, slot, &key_size)))
            header->lea_keyslots |= UINT32_C(1) << slot;
    }
}

struct lea_header lea_describe_header(struct crypt_device *device)
{
    const char *type = device != NULL ? crypt_get_type(device) : NULL;
    const struct lea_header none = {0};

    if (type == NULL || (strcmp(type, CRYPT_LUKS1) != 0 && strcmp(type, CRYPT_LUKS2) != 0))
        return none;

    const char *cipher = crypt_get_cipher(device), *mode = crypt_get_cipher_mode(device);
    struct lea_header header = {
        .version = strcmp(type, CRYPT_LUKS1) == 0 ? 1 : 2,
        .lea_data = lea_is_named_by(cipher),
        .key_size = (size_t)crypt_get_volume_key_size(device),
        .sector_size = (size_t)crypt_get_sector_size(device),
        .data_offset = crypt_get_data_offset(device) * LEA_LUKS_UNIT,
    };

    if (cipher != NULL && mode != NULL)
        snprintf(header.cipher, sizeof header.cipher, "%s-%s", cipher, mode);
    read_keyslots(device, &header);
    return header.version == 1 || read_luks2(device, &header) ? header : none;
}

struct crypt_device *lea_load_header(const char *path)
{
    struct crypt_device *device = NULL;

    crypt_metadata_locking(NULL, 0);
    if (path != NULL && crypt_init(&device, path) == 0 && crypt_load(device, CRYPT_LUKS, NULL) == 0)
        return device;
    crypt_free(device);
    return NULL;
}

static void discard(int level, const char *message, void *unused)
{
    (void)level, (void)message, (void)unused;
}

static struct lea_header describe_and_free(struct crypt_device *device)
{
    const struct lea_header header = lea_describe_header(device);

    crypt_free(device);
    crypt_set_log_callback(NULL, NULL, NULL);
    return header;
}

struct lea_header lea_read_header(const char *path)
{
    crypt_set_log_callback(NULL, discard, NULL);
    return describe_and_free(lea_load_header(path));
}

struct lea_header lea_read_header_of_mapping(const char *name)
{
    struct crypt_device *device = NULL;

    crypt_set_log_callback(NULL, discard, NULL);
    crypt_metadata_locking(NULL, 0);
    return describe_and_free(crypt_init_by_name(&device, name) == 0 ? device : NULL);
}
