#include "host/command_line.h"

#include "cipher/bytes.h"

#include <stdbool.h>
#include <string.h>

/* Moves `*text` past `prefix`, if it starts with it. */
static bool skip(const char **text, const char *prefix)
{
    const size_t length = strlen(prefix);

    if (strncmp(*text, prefix, length) != 0)
        return false;
    *text += length;
    return true;
}

/* Moves `*text` past `separator` and a decimal number, if it starts with both. */
static bool skip_number(const char **text, const char *separator)
{
    const char *digits = *text;

    if (!skip(&digits, separator))
        return false;
    const size_t count = strspn(digits, "0123456789");
    if (count == 0)
        return false;
    *text = digits + count;
    return true;
}

/* openssl, openssl3, openssl-3.5 and openssl.exe, but not openssl_demo. */
static bool is_openssl(const char *name)
{
    if (!skip(&name, "openssl"))
        return false;
    bool in_version = skip_number(&name, "") || skip_number(&name, "-");
    while (in_version)
        in_version = skip_number(&name, ".");
    return *name == '\0' || strcmp(name, ".exe") == 0;
}

/* In any case, as OpenSSL takes names. None of its own subcommands begins so. */
static bool begins_with_lea(const char *name)
{
    return (skip(&name, "l") || skip(&name, "L")) && (skip(&name, "e") || skip(&name, "E")) &&
           (skip(&name, "a") || skip(&name, "A"));
}

static enum lea_subcommand find_subcommand(const char *name)
{
    static const struct {
        char name[8];
        enum lea_subcommand subcommand;
    } known[] = {
        {"enc", LEA_SUBCOMMAND_ENC},
        {"speed", LEA_SUBCOMMAND_SPEED},
        {"mac", LEA_SUBCOMMAND_MAC},
        {"kdf", LEA_SUBCOMMAND_KDF},
    };

    for (size_t i = 0; i < sizeof known / sizeof known[0]; i++) {
        if (strcmp(name, known[i].name) == 0)
            return known[i].subcommand;
    }
    return begins_with_lea(name) ? LEA_SUBCOMMAND_ENC : LEA_SUBCOMMAND_NONE;
}

/* OpenSSL takes one dash or two, and the value either after '=' or as the next argument. */
static bool is_provider_option(const char *word)
{
    return (skip(&word, "--") || skip(&word, "-")) &&
           (skip(&word, "provider") || skip(&word, "config")) && (*word == '\0' || *word == '=');
}

static void end_argument(struct lea_command_parser *parser)
{
    const bool whole = parser->length < sizeof parser->word;

    parser->word[whole ? parser->length : sizeof parser->word - 1] = '\0';
    parser->length = 0;
    switch (parser->expecting) {
    case LEA_EXPECT_PROGRAM:
        parser->command.is_openssl = whole && is_openssl(parser->word);
        parser->expecting = parser->command.is_openssl ? LEA_EXPECT_SUBCOMMAND : LEA_EXPECT_NOTHING;
        break;
    case LEA_EXPECT_SUBCOMMAND:
        parser->command.subcommand = find_subcommand(parser->word);
        parser->expecting = LEA_EXPECT_OPTION;
        break;
    default: /* an option: once nothing is expected, nothing is read */
        if (parser->command.subcommand != LEA_SUBCOMMAND_NONE && is_provider_option(parser->word))
            parser->command.provider_options++;
        break;
    }
}

void lea_command_parser_feed(struct lea_command_parser *parser, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size && parser->expecting != LEA_EXPECT_NOTHING; i++) {
        if (bytes[i] == '\0')
            end_argument(parser);
        else if (parser->expecting == LEA_EXPECT_PROGRAM && bytes[i] == '/')
            parser->length = 0;
        else if (parser->length < sizeof parser->word)
            parser->word[parser->length++] = bytes[i];
    }
}

struct lea_command lea_command_parser_finish(struct lea_command_parser *parser)
{
    struct lea_command command = {0};

    if (parser->length == 0)
        command = parser->command;
    lea_wipe(parser, sizeof *parser);
    return command;
}
