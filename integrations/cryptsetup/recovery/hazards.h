/* Conversions that cryptsetup would start, but might not be able to finish with the data whole. */
#ifndef LEA_HAZARDS_H
#define LEA_HAZARDS_H

#include "action.h"
#include "command.h"
#include "header.h"

/* Returns the command, with an option added if that makes it safe. Exits if nothing can. */
struct command without_hazards(const struct command *command, const struct action *action,
                               const struct lea_header *header);

#endif
