/* Guards against a re-encryption that is given one keyslot, and so silently drops the others. */
#ifndef LEA_KEYSLOT_LOSS_H
#define LEA_KEYSLOT_LOSS_H

#include "command.h"
#include "header.h"

/* Exits if the command would drop keyslots, unless the user agrees by option or on the terminal. */
void confirm_keyslot_loss(const struct command *command, const struct lea_header *header);

#endif
