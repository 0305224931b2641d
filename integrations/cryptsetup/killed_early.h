/* Encryptions and decryptions that were killed before their first step was recorded. */
#ifndef LEA_KILLED_EARLY_H
#define LEA_KILLED_EARLY_H

#include "action.h"
#include "command.h"
#include "header.h"

/*
 * For `repair` and `reencrypt`: puts back a header that such a kill left half moved, and clears
 * away one that would stop the same command from running again.
 */
void handle_early_kill(const struct command *command, const struct action *action);

/* The command, with what handle_early_kill needs to recognise its work later. */
struct command with_recognisable_header(const struct command *command,
                                        const struct lea_header *header);

#endif
