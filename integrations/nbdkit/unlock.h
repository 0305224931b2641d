/* From the user's passphrase to the volume key. */
#ifndef LEA_UNLOCK_H
#define LEA_UNLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct crypt_device;

struct lea_secret_source {
    const char *passphrase, *key_file; /* the two parameters, of which exactly one is set */
    bool quiet_if_wrong;               /* print no message for a wrong secret */
};

/*
 * Reads the passphrase, unlocks the volume key of `size` bytes into `key`, and wipes the
 * passphrase. On failure, logs why, sets `*is_wrong` if a keyslot rejected the passphrase, and
 * returns false.
 */
bool lea_unlock(struct crypt_device *device, const struct lea_secret_source *source, uint8_t *key,
                size_t size, bool *is_wrong);

#endif
