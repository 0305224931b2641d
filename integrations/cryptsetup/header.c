#define _GNU_SOURCE /* strncasecmp */
#include "header.h"

#include <string.h>
#include <strings.h>

#include <libcryptsetup.h>

bool is_lea(const char *cipher)
{
    return cipher != NULL && strncasecmp(cipher, "lea", 3) == 0 &&
           (cipher[3] == '\0' || cipher[3] == '-');
}

static void discard(int level, const char *message, void *unused)
{
    (void)level, (void)message, (void)unused;
}

/* Without its locks, libcryptsetup doesn't repair a damaged header as it loads it. */
static void only_look(void)
{
    crypt_set_log_callback(NULL, discard, NULL);
    crypt_metadata_locking(NULL, 0);
}

/*
 * Two facts are only in LUKS2's JSON. Given text of it, this returns the first word in the value of
 * the next member with that quoted name, or "".
 */
static const char *value_of(const char *json, const char *name)
{
    const char *at = strstr(json, name);

    return at == NULL ? "" : at + strlen(name) + strspn(at + strlen(name), ":{\" \n");
}

static void read_json(struct crypt_device *device, struct header *header)
{
    const char *json = NULL;

    if (crypt_dump_json(device, &json, 0) < 0)
        return;
    header->has_digest_zero = *value_of(json, "\"digests\"") == '0';
    /* The API gives only the cipher that a re-encryption leads to, and not the old one. */
    for (const char *at = value_of(json, "\"segments\""); header->reencrypting && *at != '\0';) {
        at = value_of(at, "\"encryption\"");
        header->lea_data = header->lea_data || is_lea(at);
    }
}

static struct header describe(struct crypt_device *device)
{
    const char *type = crypt_get_type(device);
    struct header header = {0};

    if (type == NULL || (strcmp(type, CRYPT_LUKS1) != 0 && strcmp(type, CRYPT_LUKS2) != 0))
        return header;
    header.version = strcmp(type, CRYPT_LUKS1) == 0 ? 1 : 2;
    header.reencrypting =
        header.version == 2 && crypt_reencrypt_status(device, NULL) != CRYPT_REENCRYPT_NONE;
    header.lea_data = is_lea(crypt_get_cipher(device));
    if (header.version == 2)
        read_json(device, &header);
    for (int slot = 0; slot < crypt_keyslot_max(type) && slot < 32; slot++) {
        size_t key_size = 0;

        if (crypt_keyslot_status(device, slot) < CRYPT_SLOT_ACTIVE)
            continue;
        header.keyslots |= UINT32_C(1) << slot;
        if (is_lea(crypt_keyslot_get_encryption(device, slot, &key_size)))
            header.lea_keyslots |= UINT32_C(1) << slot;
    }
    return header;
}

struct header read_header(const char *path)
{
    struct crypt_device *device = NULL;
    struct header header = {0};

    only_look();
    if (path != NULL && crypt_init(&device, path) == 0 && crypt_load(device, CRYPT_LUKS, NULL) == 0)
        header = describe(device);
    crypt_free(device);
    return header;
}

struct header read_header_of_mapping(const char *name)
{
    struct crypt_device *device = NULL;
    struct header header = {0};

    only_look();
    if (crypt_init_by_name(&device, name) == 0)
        header = describe(device);
    crypt_free(device);
    return header;
}
