/* The ciphers that the disk tools support, by their names in a LUKS header. */
#ifndef LEA_CIPHERS_H
#define LEA_CIPHERS_H

#include <stdbool.h>
#include <stddef.h>

#define LEA_XTS "lea-xts-plain64"
#define LEA_ESSIV "lea-cbc-essiv:sha256"
#define LEA_CIPHER_CHOICE LEA_XTS " or " LEA_ESSIV /* for messages */

struct lea_disk_cipher {
    const char *name;
    bool essiv;
    size_t key_bits[3];
};

/* Returns the cipher with this name, as cryptsetup's --cipher takes it, or NULL. */
const struct lea_disk_cipher *lea_find_cipher(const char *name);

bool lea_cipher_takes_key(const struct lea_disk_cipher *cipher, size_t bits);

/* Returns whether `cipher` names LEA, in any mode and letter case. `cipher` may be NULL. */
bool lea_is_named_by(const char *cipher);

#endif
