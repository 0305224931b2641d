/* CBC on the whole blocks of many messages. */
#ifndef LEA_CBC_LANES_H
#define LEA_CBC_LANES_H

#include "modes/batch.h"

/*
 * Each lane has at least one block, and its output either equals its input or doesn't overlap it.
 * The lanes may be left in another order.
 */
void lea_cbc_crypt_lanes(const struct lea_backend *backend, const struct lea_key *key,
                         bool encrypting, struct lea_lane *lanes, size_t count);

#endif
