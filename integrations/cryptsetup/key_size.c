#include "key_size.h"

#include <string.h>

const char *new_key_size(const struct command *command)
{
    const char *bits = option(command, NEW_KEY_SIZE_OPTION);

    return bits != NULL ? bits : option(command, "key-size");
}

bool has_new_key_options(const struct command *command)
{
    return strstr(command->usage, "--" NEW_KEY_SIZE_OPTION "=") != NULL;
}

/*
 * From 2.8, a LUKS2 re-encryption makes a key of --new-key-size. It reads --key-size only as the
 * old key's size, and only if no keyslot tells that. All other cases know only --key-size.
 */
struct command with_key_size_in_place(const struct command *command,
                                      const struct lea_header *header)
{
    const char *bits = new_key_size(command);

    if (!action_is(command, "reencrypt") || bits == NULL)
        return *command;
    if (!has_new_key_options(command) || header->version != 2 || option(command, "encrypt")) {
        const struct command without = without_options(command, NEW_KEY_SIZE_OPTION);

        return with_option(&without, "key-size", bits);
    }
    if (header->key_size == 0 || header->conversion != LEA_NO_CONVERSION)
        return *command;
    return with_option(command, NEW_KEY_SIZE_OPTION, bits);
}
