/* Conversions that were killed in their last step or after it, which cryptsetup would ruin. */
#ifndef LEA_LATE_REPAIR_H
#define LEA_LATE_REPAIR_H

#include "action.h"
#include "command.h"
#include "header.h"

/*
 * Returns unless the header is in such a state and the command would act on it. Then it mends the
 * header and exits, for `repair`, and for `reencrypt --resume-only` if only the header is left to
 * do. It refuses any other command.
 */
void handle_late_kill(const struct command *command, const struct action *action,
                      const struct lea_header *header);

#endif
