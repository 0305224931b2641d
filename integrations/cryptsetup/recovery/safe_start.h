/*
 * Starts conversions so that a kill can't leave a state that looks like a healthy volume, as
 * cryptsetup's own `--encrypt --header` and `--decrypt --header` can.
 */
#ifndef LEA_SAFE_START_H
#define LEA_SAFE_START_H

#include "action.h"
#include "command.h"

/*
 * For `repair` and `reencrypt`: if our record shows that a conversion was killed while starting,
 * completes or undoes the start. Exits after undoing a decryption, unless `command` starts that
 * decryption again.
 */
void handle_killed_start(const struct command *command, const struct action *action);

/* Runs `command` and exits, if it starts a conversion with a new header file. Otherwise returns. */
void start_safely(const struct command *command, const struct action *action);

#endif
