/* What a command will do, and to which files. */
#ifndef LEA_ACTION_H
#define LEA_ACTION_H

#include "command.h"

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

/* The path that the header is at now, or NULL if the volume goes by its mapping's name. */
const char *header_holder(const struct action *action);

#endif
