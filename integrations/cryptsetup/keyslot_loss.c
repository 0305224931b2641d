#include "keyslot_loss.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report.h"

/* LUKS1's re-encryption builds a new header even for the same key. */
static bool replaces_keyslots(const struct command *command, const struct lea_header *header)
{
    return action_is(command, "reencrypt") && header->conversion == LEA_NO_CONVERSION &&
           !option(command, "encrypt") && !option(command, "decrypt") &&
           !option(command, "resume-only") &&
           (header->version == 1 || !option(command, "keep-key"));
}

/* From cryptsetup 2.8, only the keyslots that the chosen tokens unlock are kept. */
static bool chooses_tokens(const struct command *command)
{
    return option(command, "token-id") || option(command, "token-type") ||
           option(command, "token-only");
}

static bool drops_keyslots(const struct command *command, const struct lea_header *header)
{
    const uint32_t bound = header->keyslots & ~header->unbound_keyslots;
    const char *chosen = option(command, "key-slot");
    const long slot = chosen != NULL ? strtol(chosen, NULL, 10) : -1;

    if (!replaces_keyslots(command, header) || __builtin_popcount(bound) < 2)
        return false;
    /* cryptsetup refuses a keyslot that isn't in use. */
    return slot >= 0 ? slot < 32 && (bound >> slot & 1) != 0 : chooses_tokens(command);
}

static bool user_agrees(void)
{
    char answer[8];

    fputs("Are you sure? (Type 'yes' in capital letters): ", stderr);
    return fgets(answer, sizeof answer, stdin) != NULL && strcmp(answer, "YES\n") == 0;
}

void confirm_keyslot_loss(const struct command *command, const struct lea_header *header)
{
    if (option(command, DROP_KEYSLOTS_OPTION) || !drops_keyslots(command, header))
        return;
    warn("this would drop every other keyslot: the passphrases and keys in those would no longer\n"
         "open the volume. It has %d keyslots.",
         __builtin_popcount(header->keyslots & ~header->unbound_keyslots));
    if (!isatty(STDIN_FILENO) || !user_agrees())
        fail(EXIT_REFUSED,
             "to keep them all, choose no keyslot or token, and type each passphrase.\n"
             "To drop them, add --" DROP_KEYSLOTS_OPTION ". Nothing was changed.");
}
