/* Gives several runs of cryptsetup the one passphrase or key that the user supplied. */
#ifndef LEA_KEY_INPUT_H
#define LEA_KEY_INPUT_H

#include "command.h"

/*
 * Returns the command with its key kept in memory, if that comes from a pipe or from standard input
 * and so can be read only once. On a terminal, each run asks for the passphrase itself.
 */
struct command with_key_kept(const struct command *command);

/* Like run() and become() in program.h, for a command derived from with_key_kept()'s result. */
int run_with_key(const struct command *command);
_Noreturn void become_with_key(const struct command *command);

#endif
