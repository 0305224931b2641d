/*
 * The syntax is popt's. Which options exist, and which take a value, changes between versions, so
 * that is read from `cryptsetup --usage`, whose entries look like [-q|--batch-mode] and
 * [--header=STRING] in every language.
 */
#define _GNU_SOURCE /* strndup */
#include "command.h"

#include <stdlib.h>
#include <string.h>

#include "program.h"
#include "report.h"

struct parser {
    struct command command;
    char *usage;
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

static void record(struct command *command, const char *entry, const char *value)
{
    command->options = allocated(
        reallocarray(command->options, command->option_count + 1, sizeof *command->options));
    command->options[command->option_count++] =
        (struct option_value){allocated(strndup(entry, strcspn(entry, "=]"))), value};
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
    const char *entry = find_long(parser->usage, text, length);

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
        const char *entry = find_short(parser->usage, *letters);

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
    struct parser parser = {.usage = read_usage(cryptsetup), .next = argv + (argc > 0)};
    struct command *command = &parser.command;
    bool options_ended = false;
    size_t kept = 0;

    command->argv = allocated(calloc((size_t)argc + 2, sizeof *command->argv));
    command->words = allocated(calloc((size_t)argc + 1, sizeof *command->words));
    command->argv[kept++] = cryptsetup;
    while (*parser.next != NULL) {
        char **first = parser.next++;
        const char *text = *first;

        if (options_ended || text[0] != '-' || text[1] == '\0') {
            command->words[command->word_count++] = text;
            options_ended = options_ended || words_end_options;
        } else if (strcmp(text, "--") == 0) {
            options_ended = true;
        } else if (strcmp(text, "--" ALLOW_LEA_KEYSLOTS_OPTION) == 0) {
            record(command, ALLOW_LEA_KEYSLOTS_OPTION, "");
            continue;
        } else if (text[1] == '-') {
            read_long(&parser, text + 2);
        } else {
            read_bundle(&parser, text + 1);
        }
        while (first < parser.next)
            command->argv[kept++] = *first++;
    }
    free(parser.usage);
    return *command;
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
