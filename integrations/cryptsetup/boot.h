/* Keeps a conversion from leaving this machine unable to boot. */
#ifndef LEA_BOOT_H
#define LEA_BOOT_H

#include "action.h"
#include "command.h"
#include "header.h"

/*
 * Exits if `reencrypt` would start converting a volume to LEA, the machine needs that volume to
 * boot, and lea-boot-check does not pass. Never refuses a conversion that has already started.
 */
void check_next_boot(const struct command *command, const struct action *action,
                     const struct lea_header *header);

#endif
