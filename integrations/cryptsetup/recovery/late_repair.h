/* Conversions that were killed in their last step or after it, which cryptsetup would ruin. */
#ifndef LEA_LATE_REPAIR_H
#define LEA_LATE_REPAIR_H

#include "action.h"
#include "command.h"
#include "header.h"

/*
 * Does nothing unless `command` would act on the header of such a conversion. Otherwise never
 * returns. For `repair`, mends the header and exits. Does the same for `reencrypt --resume-only` if
 * all the data is already converted. Refuses any other command.
 */
void handle_late_kill(const struct command *command, const struct action *action,
                      const struct lea_header *header);

#endif
