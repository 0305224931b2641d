#include "volume.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <json.h>
#include <libcryptsetup.h>
#include <nbdkit-filter.h>
#include <openssl/crypto.h>

#include "volume_lock.h"

#define LUKS_MAGIC "LUKS\xba\xbe"
#define LUKS1_REENCRYPTING_MAGIC "LUKS\xde\xad"

/* Reports, and is false. */
#define REFUSE(...) (nbdkit_error(__VA_ARGS__), false)

static bool starts_with(const struct lea_image *image, const char *magic)
{
    return memcmp(image->start, magic, strlen(magic)) == 0;
}

static void log_to_nbdkit(int level, const char *message, void *unused)
{
    (void)level, (void)unused;
    nbdkit_debug("libcryptsetup: %.*s", (int)strcspn(message, "\n"), message);
}

static bool refuse_reencryption(const struct lea_image *header)
{
    return REFUSE("%s: reencryption is in progress: finish it with lea-cryptsetup reencrypt",
                  header->path);
}

static bool load_header(struct crypt_device **device, const struct lea_image *header)
{
    if (starts_with(header, LUKS1_REENCRYPTING_MAGIC))
        return refuse_reencryption(header);

    crypt_set_log_callback(NULL, log_to_nbdkit, NULL);
    /* We hold the volume lock. With its own locks on, libcryptsetup repairs a header on loading. */
    crypt_metadata_locking(NULL, 0);
    if (crypt_init(device, header->path) == 0 && crypt_load(*device, CRYPT_LUKS, NULL) == 0)
        return true;
    if (starts_with(header, LUKS_MAGIC))
        return REFUSE("%s: the LUKS header is truncated or damaged", header->path);
    return REFUSE("%s: not a LUKS volume. A detached header needs header=FILE, and a volume in a "
                  "partition needs a loop device",
                  header->path);
}

static bool check_features(struct crypt_device *device, const struct lea_image *header)
{
    struct crypt_params_integrity integrity = {0};
    uint32_t required = 0;

    if (strcmp(crypt_get_type(device), CRYPT_LUKS2) != 0)
        return true;
    if (crypt_persistent_flags_get(device, CRYPT_FLAGS_REQUIREMENTS, &required) != 0)
        return REFUSE("%s: cannot read the header's requirements", header->path);
    if (required & (CRYPT_REQUIREMENT_ONLINE_REENCRYPT | CRYPT_REQUIREMENT_OFFLINE_REENCRYPT))
        return refuse_reencryption(header);
    if (required != 0)
        return REFUSE("%s: the header requires a feature that this filter lacks", header->path);
    if (crypt_get_integrity_info(device, &integrity) == 0 && integrity.integrity != NULL)
        return REFUSE("%s: the volume has integrity protection (%s), which needs the kernel",
                      header->path, integrity.integrity);
    return true;
}

static bool read_format(struct crypt_device *device, const struct lea_image *header,
                        struct lea_sector_format *format)
{
    const char *cipher = crypt_get_cipher(device), *mode = crypt_get_cipher_mode(device);
    const int key_size = crypt_get_volume_key_size(device);
    const int sector_size = crypt_get_sector_size(device);

    if (cipher == NULL || mode == NULL)
        return REFUSE("%s: the header names no cipher", header->path);

    const bool essiv = strcmp(mode, "cbc-essiv:sha256") == 0;
    const int keys = essiv ? 1 : 2;

    if (strcmp(cipher, "lea") != 0 || (!essiv && strcmp(mode, "xts-plain64") != 0))
        return REFUSE("%s: the cipher is %s-%s, not lea-xts-plain64 or lea-cbc-essiv:sha256",
                      header->path, cipher, mode);
    if (key_size == 0)
        return REFUSE("%s: the volume has no usable keyslot", header->path);
    if (key_size != 16 * keys && key_size != 24 * keys && key_size != 32 * keys)
        return REFUSE("%s: lea-%s takes no key of %d bytes", header->path, mode, key_size);
    if (sector_size < LEA_LUKS_UNIT || sector_size > LEA_MAX_SECTOR_SIZE ||
        (sector_size & (sector_size - 1)) != 0)
        return REFUSE("%s: sectors of %d bytes are not supported", header->path, sector_size);
    *format = (struct lea_sector_format){
        .essiv = essiv,
        .key_size = (size_t)key_size,
        .sector_size = (size_t)sector_size,
    };
    return true;
}

/* libcryptsetup has checked that the field is a number in a string, or "dynamic", which gives 0. */
static uint64_t number_in(json_object *segment, const char *field)
{
    const char *text = json_object_get_string(json_object_object_get(segment, field));

    return text != NULL ? strtoull(text, NULL, 10) : 0;
}

/*
 * LUKS2 may fix the data's size and its first IV, and only its JSON tells: for LUKS,
 * crypt_get_iv_offset is always 0. Both are left alone for LUKS1.
 */
static bool read_segment(struct crypt_device *device, const struct lea_image *header,
                         uint64_t *fixed_size, uint64_t *first_iv)
{
    const char *text = NULL;
    json_object *segments = NULL, *segment = NULL;

    if (strcmp(crypt_get_type(device), CRYPT_LUKS2) != 0)
        return true;

    json_object *root = crypt_dump_json(device, &text, 0) == 0 ? json_tokener_parse(text) : NULL;
    const bool single = json_object_object_get_ex(root, "segments", &segments) &&
                        json_object_object_length(segments) == 1 &&
                        json_object_object_get_ex(segments, "0", &segment);

    if (single) {
        *fixed_size = number_in(segment, "size");
        *first_iv = number_in(segment, "iv_tweak");
    }
    json_object_put(root);
    return single || REFUSE("%s: the data is not a single segment", header->path);
}

static bool locate_data(struct lea_volume *volume, uint64_t offset, uint64_t fixed_size)
{
    const struct lea_image *image = &volume->image;
    const size_t sector_size = volume->format.sector_size;

    if (offset == 0 && !lea_volume_is_detached(volume))
        return REFUSE("%s: this is a detached header: give it as header=, beside the data's file",
                      image->path);
    if (offset == 0 && starts_with(image, LUKS_MAGIC))
        return REFUSE("%s: it has a LUKS header of its own, where header= puts data", image->path);
    if (image->size <= offset || image->size - offset < fixed_size)
        return REFUSE("%s: truncated: it ends after %" PRIu64
                      " bytes, and the header needs %" PRIu64,
                      image->path, image->size, offset + (fixed_size ? fixed_size : sector_size));

    volume->data_offset = offset;
    volume->data_size = fixed_size != 0 ? fixed_size : image->size - offset;

    const size_t tail = (size_t)(volume->data_size % sector_size);

    if (tail != 0)
        return REFUSE("%s: truncated: it ends within a sector of %zu bytes. If it was made that "
                      "size, pad it with `truncate -s +%zu`",
                      image->path, sector_size, sector_size - tail);
    return true;
}

static bool key_cipher(struct lea_volume *volume, struct crypt_device *device,
                       const struct lea_secret_source *source)
{
    uint8_t key[LEA_MAX_VOLUME_KEY_SIZE];

    if (lea_unlock(device, source, key, volume->format.key_size))
        volume->cipher = lea_sector_cipher_new(&volume->format, key);
    OPENSSL_cleanse(key, sizeof key);
    return volume->cipher != NULL;
}

bool lea_volume_open(struct lea_volume *volume, const char *image, const char *header,
                     const struct lea_secret_source *source)
{
    const bool detached = header != NULL && !lea_is_same_file(image, header);
    const struct lea_image *holder = detached ? &volume->detached_header : &volume->image;
    struct crypt_device *device = NULL;
    uint64_t fixed_size = 0; /* or up to the image's end */

    const bool opened =
        lea_image_open(&volume->image, image) &&
        (!detached || lea_image_open(&volume->detached_header, header)) &&
        load_header(&device, holder) && check_features(device, holder) &&
        read_format(device, holder, &volume->format) &&
        read_segment(device, holder, &fixed_size, &volume->format.first_iv) &&
        locate_data(volume, crypt_get_data_offset(device) * LEA_LUKS_UNIT, fixed_size) &&
        key_cipher(volume, device, source);

    crypt_free(device);
    crypt_set_log_callback(NULL, NULL, NULL);
    return opened;
}

void lea_volume_close(struct lea_volume *volume)
{
    lea_sector_cipher_free(volume->cipher);
    volume->cipher = NULL;
    lea_image_close(&volume->detached_header);
    lea_image_close(&volume->image);
}
