#include "ciphers.h"

#include <string.h>
#include <strings.h>

static const struct lea_disk_cipher ciphers[] = {
    {LEA_XTS, false, {256, 384, 512}},
    {LEA_ESSIV, true, {128, 192, 256}},
};

const struct lea_disk_cipher *lea_find_cipher(const char *name)
{
    for (size_t i = 0; i < sizeof ciphers / sizeof *ciphers; i++) {
        if (strcmp(name, ciphers[i].name) == 0)
            return &ciphers[i];
    }
    return NULL;
}

bool lea_cipher_takes_key(const struct lea_disk_cipher *cipher, size_t bits)
{
    const size_t *const sizes = cipher->key_bits;

    return bits == sizes[0] || bits == sizes[1] || bits == sizes[2];
}

bool lea_is_named_by(const char *cipher)
{
    return cipher != NULL && strncasecmp(cipher, "lea", 3) == 0 &&
           (cipher[3] == '\0' || cipher[3] == '-');
}
