#include "host/command_line.h"

#include "cipher/bytes.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_PROGRAM_NAME 31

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
        {"enc", LEA_SUBCOMMAND_ENC},  {"base64", LEA_SUBCOMMAND_ENC},
        {"zlib", LEA_SUBCOMMAND_ENC}, {"brotli", LEA_SUBCOMMAND_ENC},
        {"zstd", LEA_SUBCOMMAND_ENC}, {"speed", LEA_SUBCOMMAND_SPEED},
        {"mac", LEA_SUBCOMMAND_MAC},  {"kdf", LEA_SUBCOMMAND_KDF},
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

static bool is_wrap_pad_option(const char *word)
{
    static const char mode[] = "-wrap-pad";

    if (!(skip(&word, "--") || skip(&word, "-")) || !begins_with_lea(word) ||
        strlen(word) != strlen("lea-128") + strlen(mode))
        return false;
    word += strlen("lea-128");
    for (size_t i = 0; mode[i] != '\0'; i++) {
        if ((word[i] >= 'A' && word[i] <= 'Z' ? word[i] | 0x20 : word[i]) != mode[i])
            return false;
    }
    return true;
}

/* Returns a lasting copy of `name` if that option of `enc` takes a value, and otherwise NULL. */
static const char *find_option_with_value(const char *name)
{
    static const char options[][16] = {
        "in",        "out",       "k",       "kfile",    "pass",          "K",         "iv",
        "S",         "saltlen",   "md",      "iter",     "bufsize",       "engine",    "rand",
        "writerand", "provider",  "skeyopt", "skeymgmt", "provider-path", "provparam", "propquery",
        "skeyuri",   "storepass",
    };

    for (size_t i = 0; i < sizeof options / sizeof options[0]; i++) {
        if (strcmp(name, options[i]) == 0)
            return options[i];
    }
    return NULL;
}

static struct lea_file_id identify_file(const struct lea_command_parser *parser, const char *path,
                                        int descriptor_for_dash)
{
    return parser->identify(strcmp(path, "-") == 0 ? NULL : path, descriptor_for_dash);
}

static struct lea_file_id identify_password_source(const struct lea_command_parser *parser,
                                                   const char *source)
{
    if (skip(&source, "file:"))
        return parser->identify(source, 0);
    if (skip(&source, "fd:"))
        return parser->identify(NULL, (int)strtol(source, NULL, 10));
    return strcmp(source, "stdin") == 0 ? parser->identify(NULL, 0) : (struct lea_file_id){0};
}

static void read_enc_value(struct lea_command_parser *parser, const char *option, const char *value)
{
    struct lea_enc_options *enc = &parser->command.enc;
    const struct lea_hex_option hex = {.given = true,
                                       .is_zero =
                                           *value == '0' && value[strspn(value, "0")] == '\0',
                                       .digits = strlen(value)};

    if (strcmp(option, "in") == 0)
        enc->input = identify_file(parser, value, 0);
    else if (strcmp(option, "out") == 0)
        enc->output = identify_file(parser, value, 1);
    else if (strcmp(option, "kfile") == 0)
        enc->kfile = identify_file(parser, value, 0);
    else if (strcmp(option, "pass") == 0)
        enc->pass = identify_password_source(parser, value);
    else if (strcmp(option, "K") == 0)
        enc->key = hex;
    else if (strcmp(option, "iv") == 0)
        enc->iv = hex;
    else if (strcmp(option, "S") == 0)
        enc->salt = hex;
    parser->after_bufsize = strcmp(option, "bufsize") == 0;
}

static void read_enc_flag(struct lea_enc_options *enc, const char *name)
{
    if (strcmp(name, "d") == 0 || strcmp(name, "e") == 0) {
        enc->decrypts = *name == 'd';
    } else if (strcmp(name, "P") == 0 || strcmp(name, "p") == 0) {
        enc->only_prints = *name == 'P';
    } else if (strcmp(name, "nosalt") == 0 || strcmp(name, "salt") == 0) {
        enc->no_salt = *name == 'n';
    } else if (begins_with_lea(name) || (*name >= '0' && *name <= '9')) {
        memset(enc->cipher, 0, sizeof enc->cipher);
        for (size_t i = 0; i < sizeof enc->cipher - 1 && name[i] != '\0'; i++)
            enc->cipher[i] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] | 0x20 : name[i]);
    }
}

/*
 * Reads one argument of `enc`, which by now may have edited those before -provider. It turns
 * "-in=f" into two arguments, which mean the same, and "-bufsize 8k" into "8" and an empty one.
 * At any other empty argument `enc` stops reading, and newer versions then run without complaint.
 */
static void read_enc_argument(struct lea_command_parser *parser)
{
    const char *awaited = parser->awaited;
    const bool after_bufsize = parser->after_bufsize;
    const char *name = parser->word;

    parser->awaited = NULL;
    parser->after_bufsize = false;
    if (awaited != NULL) {
        read_enc_value(parser, awaited, parser->word);
    } else if (skip(&name, "--") || skip(&name, "-")) {
        char *equals = strchr(parser->word, '=');

        if (equals != NULL)
            *equals = '\0';
        const char *option = find_option_with_value(name);
        if (option == NULL)
            read_enc_flag(&parser->command.enc, name);
        else if (equals != NULL)
            read_enc_value(parser, option, equals + 1);
        else
            parser->awaited = option;
    } else if (*name == '\0' && !after_bufsize) {
        parser->enc_is_done = true;
    }
}

static void begin_enc(struct lea_command_parser *parser)
{
    parser->command.enc.input = parser->identify(NULL, 0);
    parser->command.enc.output = parser->identify(NULL, 1);
    parser->command.enc.cipher_is_subcommand = begins_with_lea(parser->word);
    read_enc_flag(&parser->command.enc, parser->word);
}

static void end_argument(struct lea_command_parser *parser)
{
    const size_t length = parser->length;

    parser->word[length < sizeof parser->word ? length : sizeof parser->word - 1] = '\0';
    parser->length = 0;
    switch (parser->expecting) {
    case LEA_EXPECT_PROGRAM:
        parser->command.is_openssl = length <= LONGEST_PROGRAM_NAME && is_openssl(parser->word);
        parser->expecting = parser->command.is_openssl ? LEA_EXPECT_SUBCOMMAND : LEA_EXPECT_NOTHING;
        break;
    case LEA_EXPECT_SUBCOMMAND:
        parser->command.subcommand = find_subcommand(parser->word);
        parser->expecting = LEA_EXPECT_OPTION;
        if (parser->command.subcommand == LEA_SUBCOMMAND_ENC)
            begin_enc(parser);
        break;
    default: /* an option: once nothing is expected, nothing is read */
        if (parser->command.subcommand != LEA_SUBCOMMAND_NONE && is_provider_option(parser->word))
            parser->command.provider_options++;
        if (parser->command.subcommand == LEA_SUBCOMMAND_NONE && is_wrap_pad_option(parser->word))
            parser->command.has_wrap_pad_option = true;
        if (parser->command.subcommand == LEA_SUBCOMMAND_ENC && !parser->enc_is_done)
            read_enc_argument(parser);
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
