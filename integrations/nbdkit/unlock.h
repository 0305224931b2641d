/* From the user's passphrase to the volume key. */
#ifndef LEA_UNLOCK_H
#define LEA_UNLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct crypt_device;

/* The values of the two parameters. Exactly one is set. */
struct lea_secret_source {
    const char *passphrase;
    const char *key_file;
};

/* Reads the secret, uses it and wipes it. `size` is the volume key's. It reports a failure. */
bool lea_unlock(struct crypt_device *device, const struct lea_secret_source *source, uint8_t *key,
                size_t size);

#endif
