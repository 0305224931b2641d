#include "unlock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libcryptsetup.h>
#include <nbdkit-filter.h>
#include <openssl/crypto.h>

#include "passphrase_advice.h"

struct secret {
    char *bytes;
    size_t size;
};

static bool read_key_file(struct crypt_device *device, const char *name, struct secret *secret)
{
    const char *const path = strcmp(name, "-") != 0 ? name : NULL;

    if (path == NULL && !nbdkit_stdio_safe()) {
        nbdkit_error("key-file=- cannot read standard input, which -s gives to the client");
        return false;
    }
    if (path == NULL && isatty(STDIN_FILENO)) {
        nbdkit_error("key-file=- does not read a terminal: use passphrase=-");
        return false;
    }
    if (crypt_keyfile_device_read(device, path, &secret->bytes, &secret->size, 0, 0, 0) == 0)
        return true;
    nbdkit_error("%s: cannot read the key file, or it is over cryptsetup's size limit",
                 path != NULL ? path : "standard input");
    return false;
}

static bool read_secret(struct crypt_device *device, const struct lea_secret_source *source,
                        struct secret *secret)
{
    if (source->key_file != NULL)
        return read_key_file(device, source->key_file, secret);
    if (nbdkit_read_password(source->passphrase, &secret->bytes) != 0)
        return false;
    secret->size = strlen(secret->bytes);
    return true;
}

static void wipe_secret(const struct lea_secret_source *source, struct secret *secret)
{
    if (source->key_file != NULL) {
        crypt_safe_free(secret->bytes);
    } else {
        OPENSSL_cleanse(secret->bytes, secret->size);
        free(secret->bytes);
    }
}

static bool is_active(struct crypt_device *device, int slot)
{
    const crypt_keyslot_info status = crypt_keyslot_status(device, slot);

    return status == CRYPT_SLOT_ACTIVE || status == CRYPT_SLOT_ACTIVE_LAST;
}

static bool uses_lea(struct crypt_device *device, int slot)
{
    size_t key_size = 0;
    const char *cipher = crypt_keyslot_get_encryption(device, slot, &key_size);

    return cipher != NULL && strncmp(cipher, "lea-", strlen("lea-")) == 0;
}

/* The usual reasons why a secret that looks right is wrong, or "". */
static const char *advice(const struct lea_secret_source *source, const struct secret *secret)
{
    const char *const found = lea_passphrase_advice(
        secret->bytes, secret->size,
        source->key_file == NULL
            ? ""
            : " The key file's final newline counts: for a passphrase that was "
              "typed, use passphrase=+FILE.");

    if (*found == '\0' && source->key_file == NULL && source->passphrase[0] == '+')
        return " passphrase=+FILE takes only the first line, without its newline: for a file "
               "that cryptsetup took as --key-file, use key-file=FILE.";
    return found;
}

/*
 * One keyslot at a time, since libcryptsetup's own search ends at the first that it can't decrypt,
 * which would hide an AES keyslot behind an LEA one.
 */
static bool try_keyslots(struct crypt_device *device, const struct lea_secret_source *source,
                         const struct secret *secret, uint8_t *key, size_t size, bool *is_wrong)
{
    static const crypt_keyslot_priority order[] = {CRYPT_SLOT_PRIORITY_PREFER,
                                                   CRYPT_SLOT_PRIORITY_NORMAL};
    const int slots = crypt_keyslot_max(crypt_get_type(device));
    bool wrong = false, needs_preload = false, broken = false;

    for (int turn = 0; turn < 2 * slots; turn++) {
        const int slot = turn % slots;
        size_t room = size;

        if (!is_active(device, slot) ||
            crypt_keyslot_get_priority(device, slot) != order[turn / slots])
            continue;

        const int result =
            crypt_volume_key_get(device, slot, (char *)key, &room, secret->bytes, secret->size);

        if (result >= 0)
            return true;
        if (result == -EPERM) {
            wrong = true;
        } else if (result != -ENOMEM && uses_lea(device, slot)) {
            needs_preload = true;
        } else {
            broken = true;
            nbdkit_error("cannot open keyslot %d: %s", slot, strerror(-result));
        }
    }
    *is_wrong = wrong;
    if (wrong && !source->quiet_if_wrong)
        nbdkit_error("No key available with this passphrase.%s", advice(source, secret));
    if (needs_preload)
        nbdkit_error("keyslots that are encrypted with LEA, as all of LUKS1's are, need the "
                     "preload: use lea-mount, or set LD_PRELOAD as in nbdkit-lea-filter(1)");
    if (!wrong && !needs_preload && !broken)
        nbdkit_error("the volume has no usable keyslot");
    return false;
}

bool lea_unlock(struct crypt_device *device, const struct lea_secret_source *source, uint8_t *key,
                size_t size, bool *is_wrong)
{
    struct secret secret = {0};

    if (!read_secret(device, source, &secret))
        return false;

    const bool unlocked = try_keyslots(device, source, &secret, key, size, is_wrong);

    wipe_secret(source, &secret);
    return unlocked;
}
