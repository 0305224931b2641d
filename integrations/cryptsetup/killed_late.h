/* Conversions that were killed in their last step or after it, which cryptsetup would ruin. */
#ifndef LEA_KILLED_LATE_H
#define LEA_KILLED_LATE_H

#include "action.h"
#include "command.h"
#include "header.h"

/*
 * For `repair`, mends the header. For `reencrypt --resume-only`, does what is left and exits, if
 * only the header is left. Refuses any other command that would let cryptsetup act on the state.
 */
void handle_late_kill(const struct command *command, const struct action *action,
                      const struct lea_header *header, bool with_preload);

#endif
