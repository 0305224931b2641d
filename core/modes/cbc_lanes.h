/* CBC on the whole blocks of many messages. */
#ifndef LEA_CBC_LANES_H
#define LEA_CBC_LANES_H

#include "modes/batch.h"

/*
 * Encrypts or decrypts `count` messages, and may reorder `lanes`. A lane may be empty. Its output
 * either equals its input or doesn't overlap it.
 */
void lea_cbc_crypt_lanes(const struct lea_backend *backend, const struct lea_key *key,
                         bool encrypting, struct lea_lane *lanes, size_t count);

#endif
