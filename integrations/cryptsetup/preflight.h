/* The warnings and refusals that come before cryptsetup runs on an LEA volume. */
#ifndef LEA_PREFLIGHT_H
#define LEA_PREFLIGHT_H

#include "action.h"
#include "command.h"
#include "header.h"

/* Returns whether the user opted in to LEA keyslots, by our option or by --keyslot-cipher. */
bool allows_lea_keyslots(const struct command *command);

/* Exits if `command` would leave the volume impossible to open, or fail without saying why. */
void preflight(const struct command *command, const struct action *action,
               const struct lea_header *header);

#endif
