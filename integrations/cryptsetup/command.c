/*
 * popt reads the line, as it does in cryptsetup. Which options exist, and which take a value,
 * changes between versions, so that is read from `cryptsetup --usage`, whose entries look like
 * [-q|--batch-mode] and
 * [--header=STRING] in every language.
 */
#define _GNU_SOURCE /* asprintf, strndup */
#include "command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <popt.h>

#include "program.h"
#include "report.h"

#define OWN_FLAGS ALLOW_LEA_KEYSLOTS_OPTION " " DROP_KEYSLOTS_OPTION

static const char own_usage[] = "[--" ALLOW_LEA_KEYSLOTS_OPTION "] [--" DROP_KEYSLOTS_OPTION
                                "] [--" NEW_KEY_SIZE_OPTION "=BITS]";

/* Adds a usage's options to popt's table. Each one's `val` is its place, counting from 1. */
static void add_options(struct poptOption *table, int *count, const char *usage)
{
    for (const char *at = usage; (at = strstr(at, "--")) != NULL; at += 2) {
        const size_t length = strcspn(at + 2, "=]");
        struct poptOption *entry = &table[(*count)++];

        entry->longName = allocated(strndup(at + 2, length));
        if (at - usage >= 2 && at[-1] == '|')
            entry->shortName = at[-2];
        entry->argInfo = at[2 + length] == '=' ? POPT_ARG_STRING : POPT_ARG_NONE;
        entry->val = *count;
    }
}

static void append(struct command *command, struct option_value given)
{
    command->options = allocated(
        reallocarray(command->options, command->option_count + 1, sizeof *command->options));
    command->options[command->option_count++] = given;
}

static char *read_usage(const char *cryptsetup)
{
    const char *const argv[] = {cryptsetup, "--usage", NULL};
    char *usage = NULL;

    if (!run_captured(argv, false, &usage) || strstr(usage, "[-c|--cipher=") == NULL)
        fail(EXIT_CANNOT_RUN, "`%s --usage` doesn't list cryptsetup's options:\n%s", cryptsetup,
             usage);
    return usage;
}

struct command parse_command(const char *cryptsetup, int argc, char **argv)
{
    struct command command = {.cryptsetup = cryptsetup, .usage = read_usage(cryptsetup)};
    /* An option takes at least the two dashes. The table ends with zeros. */
    struct poptOption *table =
        allocated(calloc((strlen(command.usage) + sizeof own_usage) / 2 + 1, sizeof *table));
    int count = 0, found;

    add_options(table, &count, command.usage);
    add_options(table, &count, own_usage);

    poptContext popt = allocated(poptGetContext(NULL, argc, (const char **)argv, table, 0));

    while ((found = poptGetNextOpt(popt)) > 0) {
        const char *value = poptGetOptArg(popt);

        append(&command,
               (struct option_value){table[found - 1].longName, value ? value : "", value == NULL});
    }
    command.malformed = found != -1;
    /* popt replaces this with one of the operands, and cryptsetup's popt could do so again. */
    for (int i = 1; i < argc; i++)
        command.malformed = command.malformed || strstr(argv[i], "!#:+") != NULL;
    command.words = allocated(calloc((size_t)argc + 1, sizeof *command.words));
    while (poptPeekArg(popt) != NULL)
        command.words[command.word_count++] = poptGetArg(popt);
    return command;
}

bool is_own_flag(const char *name)
{
    return is_one_of(name, OWN_FLAGS);
}

const char **arguments_of(const struct command *command)
{
    const size_t most = 2 * command->option_count + command->word_count + 3;
    const char **argv = allocated(calloc(most, sizeof *argv)), **next = argv;

    *next++ = command->cryptsetup;
    for (size_t i = 0; i < command->option_count; i++) {
        const struct option_value *given = &command->options[i];
        char *spelled = NULL;

        if (is_own_flag(given->name))
            continue;
        if (asprintf(&spelled, "--%s", given->name) < 0)
            fail(EXIT_NO_MEMORY, "out of memory");
        *next++ = spelled;
        if (!given->is_flag)
            *next++ = given->value;
    }
    *next++ = "--";
    memcpy(next, command->words, command->word_count * sizeof *next);
    return argv;
}

static struct command filtered(const struct command *command, const char *list, bool keeps_listed)
{
    struct command copy = *command;

    copy.options = NULL;
    copy.option_count = 0;
    for (size_t i = 0; i < command->option_count; i++) {
        if (is_one_of(command->options[i].name, list) == keeps_listed)
            append(&copy, command->options[i]);
    }
    return copy;
}

struct command with_only_options(const struct command *command, const char *list)
{
    return filtered(command, list, true);
}

struct command without_options(const struct command *command, const char *list)
{
    return filtered(command, list, false);
}

struct command with_option(const struct command *command, const char *name, const char *value)
{
    struct command copy = without_options(command, name);

    append(&copy, (struct option_value){name, value, false});
    return copy;
}

struct command with_flag(const struct command *command, const char *name)
{
    struct command copy = without_options(command, name);

    append(&copy, (struct option_value){name, "", true});
    return copy;
}

const char *option(const struct command *command, const char *name)
{
    for (size_t i = command->option_count; i-- > 0;) {
        if (strcmp(command->options[i].name, name) == 0)
            return command->options[i].value;
    }
    return NULL;
}

const char *word(const struct command *command, size_t index)
{
    return index < command->word_count ? command->words[index] : "";
}

bool is_one_of(const char *wanted, const char *list)
{
    while (*list != '\0') {
        const size_t length = strcspn(list, " ");

        if (length == strlen(wanted) && strncmp(list, wanted, length) == 0)
            return true;
        list += length + (list[length] == ' ');
    }
    return false;
}

bool action_is(const struct command *command, const char *list)
{
    return is_one_of(word(command, 0), list);
}
