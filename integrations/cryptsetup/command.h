/* A cryptsetup command line, read as cryptsetup will read it. */
#ifndef LEA_COMMAND_H
#define LEA_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

#define ALLOW_LEA_KEYSLOTS_OPTION "allow-lea-keyslots"
#define DROP_KEYSLOTS_OPTION "drop-other-keyslots"
#define NEW_KEY_SIZE_OPTION "new-key-size" /* ours, until cryptsetup 2.8 */

struct option_value {
    const char *name;  /* the long name, without dashes */
    const char *value; /* "" for a flag */
    bool is_flag;
};

/* A parsed command line. Its memory is never freed. */
struct command {
    const char *cryptsetup; /* its path */
    const char *usage;
    struct option_value *options;
    size_t option_count;
    const char **words; /* the action and its operands */
    size_t word_count;
    bool malformed;    /* we can't tell what cryptsetup would do with it */
    bool with_preload; /* cryptsetup will need LEA */
};

struct command parse_command(const char *cryptsetup, int argc, char **argv);

/* Returns the argv for cryptsetup, spelt so that cryptsetup must parse it as we did. */
const char **arguments_of(const struct command *command);

/* Returns the last value given for an option, or NULL if the option wasn't given. */
const char *option(const struct command *command, const char *name);

/* Each returns a changed copy of `command`. `list` is long option names, separated by spaces. */
struct command with_option(const struct command *command, const char *name, const char *value);
struct command with_flag(const struct command *command, const char *name);
struct command with_only_options(const struct command *command, const char *list);
struct command without_options(const struct command *command, const char *list);

/*
 * Returns whether the option with this long name is lea-cryptsetup's own, and is never passed on.
 */
bool is_own_flag(const char *name);

/* Returns word number `index`, or "" if there is none. Word 0 is the action. */
const char *word(const struct command *command, size_t index);

/* Returns whether a word is among those of a list, which are separated by spaces. */
bool is_one_of(const char *wanted, const char *list);
bool action_is(const struct command *command, const char *list);

#endif
