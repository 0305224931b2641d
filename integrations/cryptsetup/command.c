/*
 * The syntax is popt's. Which options exist, and which take a value, changes between versions, so
 * that is read from `cryptsetup --usage`, whose entries look like [-q|--batch-mode] and
 * [--header=STRING] in every language.
 */
#define _GNU_SOURCE /* asprintf, strndup */
#include "command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"
#include "report.h"

static const char own_usage[] =
    "[--" ALLOW_LEA_KEYSLOTS_OPTION "] [--" NEW_KEY_SIZE_OPTION "=BITS]";

struct parser {
    struct command command;
    char **next; /* the first argument not yet read */
};

/* These two return where an option's long name starts in the usage, or NULL. */
static const char *find_long(const char *usage, const char *name, size_t length)
{
    for (const char *at = usage; (at = strstr(at, "--")) != NULL;) {
        at += 2;
        if (strcspn(at, "=]") == length && strncmp(at, name, length) == 0)
            return at;
    }
    return NULL;
}

static const char *find_short(const char *usage, char letter)
{
    const char entry[] = {'[', '-', letter, '|', '-', '-', '\0'};
    const char *at = strstr(usage, entry);

    return at != NULL ? at + strlen(entry) : NULL;
}

static bool takes_value(const char *entry)
{
    return entry[strcspn(entry, "=]")] == '=';
}

static void append(struct command *command, struct option_value given)
{
    command->options = allocated(
        reallocarray(command->options, command->option_count + 1, sizeof *command->options));
    command->options[command->option_count++] = given;
}

static void record(struct command *command, const char *entry, const char *value)
{
    const char *name = allocated(strndup(entry, strcspn(entry, "=]")));

    append(command, (struct option_value){name, value, !takes_value(entry)});
    /* popt replaces this with one of the operands. */
    command->malformed = command->malformed || strstr(value, "!#:+") != NULL;
}

/* `attached` is the rest of the option's own argument: "", "=VALUE" or, after a letter, "VALUE". */
static void read_value(struct parser *parser, const char *entry, const char *attached)
{
    if (*attached != '\0')
        record(&parser->command, entry, attached + (*attached == '='));
    else if (*parser->next != NULL)
        record(&parser->command, entry, *parser->next++);
    else
        parser->command.malformed = true;
}

static void read_long(struct parser *parser, const char *text)
{
    const size_t length = strcspn(text, "=");
    const char *entry = find_long(parser->command.usage, text, length);

    if (entry == NULL)
        entry = find_long(own_usage, text, length);
    if (entry != NULL && takes_value(entry))
        read_value(parser, entry, text + length);
    else if (entry != NULL && text[length] == '\0')
        record(&parser->command, entry, "");
    else
        parser->command.malformed = true;
}

static void read_bundle(struct parser *parser, const char *letters)
{
    for (; *letters != '\0'; letters++) {
        const char *entry = find_short(parser->command.usage, *letters);

        if (entry == NULL) {
            parser->command.malformed = true;
            return;
        }
        if (takes_value(entry)) {
            read_value(parser, entry, letters + 1);
            return;
        }
        record(&parser->command, entry, "");
    }
}

static char *read_usage(const char *cryptsetup)
{
    const char *const argv[] = {cryptsetup, "--usage", NULL};
    char *usage = NULL;

    if (!run_captured(argv, false, &usage) || find_short(usage, 'c') == NULL)
        fail(EXIT_CANNOT_RUN, "`%s --usage` doesn't list cryptsetup's options:\n%s", cryptsetup,
             usage);
    return usage;
}

struct command parse_command(const char *cryptsetup, int argc, char **argv)
{
    const bool words_end_options =
        getenv("POSIXLY_CORRECT") != NULL || getenv("POSIX_ME_HARDER") != NULL;
    struct parser parser = {.command = {.cryptsetup = cryptsetup, .usage = read_usage(cryptsetup)},
                            .next = argv + (argc > 0)};
    struct command *command = &parser.command;
    bool options_ended = false;

    command->words = allocated(calloc((size_t)argc + 1, sizeof *command->words));
    while (*parser.next != NULL) {
        const char *text = *parser.next++;

        if (options_ended || text[0] != '-' || text[1] == '\0') {
            command->words[command->word_count++] = text;
            options_ended = options_ended || words_end_options;
        } else if (strcmp(text, "--") == 0) {
            options_ended = true;
        } else if (text[1] == '-') {
            read_long(&parser, text + 2);
        } else {
            read_bundle(&parser, text + 1);
        }
    }
    return *command;
}

const char **arguments_of(const struct command *command)
{
    const size_t most = 2 * command->option_count + command->word_count + 3;
    const char **argv = allocated(calloc(most, sizeof *argv)), **next = argv;

    *next++ = command->cryptsetup;
    for (size_t i = 0; i < command->option_count; i++) {
        const struct option_value *given = &command->options[i];
        char *spelled = NULL;

        if (strcmp(given->name, ALLOW_LEA_KEYSLOTS_OPTION) == 0)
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

struct command with_option(const struct command *command, const char *name, const char *value)
{
    struct command copy = *command;

    copy.options = NULL;
    copy.option_count = 0;
    for (size_t i = 0; i < command->option_count; i++) {
        if (strcmp(command->options[i].name, name) != 0)
            append(&copy, command->options[i]);
    }
    if (value != NULL)
        append(&copy, (struct option_value){name, value, false});
    return copy;
}

bool cryptsetup_takes(const struct command *command, const char *name)
{
    return find_long(command->usage, name, strlen(name)) != NULL;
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
