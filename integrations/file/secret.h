/* Getting a key or a passphrase from the user. Each function exits, with the reason, if it fails.
 */
#ifndef LEA_FILE_SECRET_H
#define LEA_FILE_SECRET_H

#include "format.h"
#include "input.h"

void read_key_file(struct secret *secret, const struct input *file);
void read_passphrase_file(struct secret *secret, const struct input *file);

/* Asks on the controlling terminal, never on standard input. It asks twice for a new one. */
void ask_for_passphrase(struct secret *secret, bool is_new);

/* Returns whether `secret` is a passphrase that starts or ends with white space. */
bool has_outer_space(const struct secret *secret);

#endif
