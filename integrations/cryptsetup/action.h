/* What a command will do, and to which files. */
#ifndef LEA_ACTION_H
#define LEA_ACTION_H

#include "command.h"
#include "header.h"

#define CLOSING_ACTIONS                                                                            \
    "close remove luksClose plainClose loopaesClose tcryptClose bitlkClose fvault2Close"

enum effect {
    EFFECT_NONE, /* no volume is named, or nothing is run */
    EFFECT_READS,
    EFFECT_WRITES,
    EFFECT_ACTIVATES, /* hands the volume to dm-crypt */
};

struct action {
    enum effect effect;
    const char *device; /* a path, or NULL if the volume goes by its mapping's name */
    const char *header; /* a detached header's path, or NULL */
};

struct action action_of(const struct command *command);

/* Returns the path that now holds the header, or NULL if only a mapping's name was given. */
const char *header_holder(const struct action *action);

/* Reads the header that the command would act on. */
struct lea_header header_of(const struct command *command, const struct action *action);

bool asks_for_luks1(const struct command *command);

/* Returns whether a `reencrypt` would convert a volume while dm-crypt has it open. */
bool converts_online(const struct command *command, const struct action *action);

/* Returns whether `command` starts a decryption by moving the header to the --header file. */
bool exports_header(const struct command *command, const struct action *action);

#endif
