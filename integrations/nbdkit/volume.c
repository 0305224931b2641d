#include "volume.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include <libcryptsetup.h>
#include <nbdkit-filter.h>
#include <openssl/crypto.h>

#include "ciphers.h"
#include "header.h"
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

static bool refuse_reencryption(const struct lea_image *holder)
{
    return REFUSE("%s: reencryption is in progress: finish it with `lea-cryptsetup repair`, then "
                  "`lea-cryptsetup reencrypt --resume-only`",
                  holder->path);
}

static bool load_header(struct crypt_device **device, struct lea_header *header,
                        const struct lea_image *holder)
{
    if (starts_with(holder, LUKS1_REENCRYPTING_MAGIC))
        return refuse_reencryption(holder);

    crypt_set_log_callback(NULL, log_to_nbdkit, NULL);
    *device = lea_load_header(holder->path);
    *header = lea_describe_header(*device);
    if (header->version != 0)
        return true;
    if (starts_with(holder, LUKS_MAGIC))
        return REFUSE("%s: the LUKS header is truncated or damaged", holder->path);
    return REFUSE("%s: not a LUKS volume. A detached header needs header=FILE, and a volume in a "
                  "partition needs a loop device",
                  holder->path);
}

static bool check_features(const struct lea_header *header, const struct lea_image *holder)
{
    if (header->conversion != LEA_NO_CONVERSION)
        return refuse_reencryption(holder);
    if (header->has_other_requirements)
        return REFUSE("%s: the header requires a feature that this filter lacks", holder->path);
    if (header->has_integrity)
        return REFUSE("%s: the volume has integrity protection, which needs the kernel",
                      holder->path);
    if (header->has_several_segments)
        return REFUSE("%s: the data is not a single segment", holder->path);
    /* Honouring it or not, we would disagree with the format or with dm-crypt. */
    if (header->iv_tweak != 0)
        return REFUSE("%s: the header has an iv_tweak of %" PRIu64
                      ", which cryptsetup ignores: only 0 is safe",
                      holder->path, header->iv_tweak);
    return true;
}

static bool read_format(const struct lea_header *header, const char *path,
                        struct lea_sector_format *format)
{
    const struct lea_disk_cipher *cipher = lea_find_cipher(header->cipher);
    const size_t sector_size = header->sector_size;

    if (cipher == NULL)
        return REFUSE("%s: the cipher is %s, not " LEA_CIPHER_CHOICE, path, header->cipher);
    if (header->key_size == 0)
        return REFUSE("%s: the volume has no usable keyslot", path);
    if (!lea_cipher_takes_key(cipher, header->key_size * CHAR_BIT))
        return REFUSE("%s: %s takes no key of %zu bytes", path, cipher->name, header->key_size);
    if (sector_size < LEA_LUKS_UNIT || sector_size > LEA_MAX_SECTOR_SIZE ||
        (sector_size & (sector_size - 1)) != 0)
        return REFUSE("%s: sectors of %zu bytes are not supported", path, sector_size);
    *format = (struct lea_sector_format){
        .essiv = cipher->essiv,
        .key_size = header->key_size,
        .sector_size = sector_size,
    };
    return true;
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

    if (lea_unlock(device, source, key, volume->format.key_size, &volume->wrong_passphrase))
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
    struct lea_header facts;

    const bool opened = lea_image_open(&volume->image, image) &&
                        (!detached || lea_image_open(&volume->detached_header, header)) &&
                        load_header(&device, &facts, holder) && check_features(&facts, holder) &&
                        read_format(&facts, holder->path, &volume->format) &&
                        locate_data(volume, facts.data_offset, facts.fixed_size) &&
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
