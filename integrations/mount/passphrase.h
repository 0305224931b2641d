/* Reads the very bytes that cryptsetup would take for the passphrase. */
#ifndef LEA_MOUNT_PASSPHRASE_H
#define LEA_MOUNT_PASSPHRASE_H

#include <stddef.h>

#include "request.h"

struct passphrase {
    char *bytes;
    size_t length;
};

/* Returns whether it comes from a terminal, where it can be asked for again. */
bool passphrase_is_typed(const struct request *request);

/*
 * Reads the passphrase. Signals must not be deferred. On success, call forget_passphrase() later.
 */
enum status read_passphrase(const struct request *request, struct passphrase *passphrase);

/* Returns lea_passphrase_advice() for `passphrase`. */
const char *likely_mistake(const struct passphrase *passphrase);

void forget_passphrase(struct passphrase *passphrase);

#endif
