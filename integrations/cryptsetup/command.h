/* A cryptsetup command line, read as cryptsetup will read it. */
#ifndef LEA_COMMAND_H
#define LEA_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

#define ALLOW_LEA_KEYSLOTS_OPTION "allow-lea-keyslots"

struct option_value {
    char *name;        /* the long name, without dashes */
    const char *value; /* "" for a flag */
};

struct command {
    const char **argv; /* cryptsetup's path, then the arguments without our own option */
    struct option_value *options;
    size_t option_count;
    const char **words; /* the action and its operands */
    size_t word_count;
    bool malformed; /* cryptsetup will reject it */
};

struct command parse_command(const char *cryptsetup, int argc, char **argv);

/* An option's last value, or NULL if it wasn't given. */
const char *option(const struct command *command, const char *name);

/* Word 0 is the action. Past the last word this is "". */
const char *word(const struct command *command, size_t index);

/* Whether a word is among those of a list, which are separated by spaces. */
bool is_one_of(const char *wanted, const char *list);

#endif
