/* One meaning for `reencrypt`'s key sizes, whatever cryptsetup's version. */
#ifndef LEA_KEY_SIZE_H
#define LEA_KEY_SIZE_H

#include "command.h"
#include "header.h"

/* Returns the size in bits that the user asked for the new key, or NULL. */
const char *new_key_size(const struct command *command);

/* Returns `command`, with the new key's size in the option that this cryptsetup reads. */
struct command with_key_size_in_place(const struct command *command,
                                      const struct lea_header *header);

/* Returns whether cryptsetup is 2.8 or later. */
bool has_new_key_options(const struct command *command);

#endif
