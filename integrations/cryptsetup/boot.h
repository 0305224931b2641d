/* Keeps a conversion from leaving this machine unable to boot. */
#ifndef LEA_BOOT_H
#define LEA_BOOT_H

#include "action.h"
#include "command.h"
#include "header.h"

/*
 * Exits if a `reencrypt` would start to convert to LEA a volume that the boot needs, unless
 * lea-boot-check passes. A conversion that has already started is never refused.
 */
void check_next_boot(const struct command *command, const struct action *action,
                     const struct lea_header *header);

#endif
