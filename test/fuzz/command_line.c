/* The command-line reader, fed in pieces, against regular expressions over whole arguments. */
#define _POSIX_C_SOURCE 200809L

#include "host/command_line.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>

#include "input.h"

#define LONGEST_PROGRAM_NAME 31

static regex_t program_pattern;
static regex_t option_pattern;
static regex_t cipher_pattern;
static regex_t enc_pattern;
static regex_t value_pattern;
static regex_t wrap_pad_pattern;

__attribute__((constructor)) static void compile_patterns(void)
{
    const int flags = REG_EXTENDED | REG_NOSUB;

    EXPECT(regcomp(&program_pattern, "^openssl(-?[0-9]+(\\.[0-9]+)*)?(\\.exe)?$", flags) == 0);
    EXPECT(regcomp(&cipher_pattern, "^[Ll][Ee][Aa]", flags) == 0);
    EXPECT(regcomp(&enc_pattern, "^(base64|zlib|brotli|zstd)$", flags) == 0);
    EXPECT(regcomp(&value_pattern,
                   "^--?(in|out|k|kfile|pass|K|iv|S|saltlen|md|iter|bufsize|engine|(write)?rand|"
                   "provider(-path)?|provparam|propquery|skey(opt|mgmt|uri)|storepass)(=|$)",
                   flags) == 0);
    EXPECT(regcomp(&wrap_pad_pattern, "^--?lea.{4}-wrap-pad$", flags | REG_ICASE) == 0);
    EXPECT(regcomp(&option_pattern, "^--?(provider|config)(=|$)", flags) == 0);
}

static bool matches(const regex_t *pattern, const char *text)
{
    return regexec(pattern, text, 0, NULL, 0) == 0;
}

static const char *next_argument(const char *argument)
{
    return argument + strlen(argument) + 1;
}

/* Stands in for the file system: each path and each descriptor is a file of its own. */
static struct lea_file_id identify(const char *path, int descriptor)
{
    struct lea_file_id id = {path != NULL, path != NULL ? 0 : (uint64_t)descriptor + 1};

    for (size_t i = 0; path != NULL && path[i] != '\0' && i < 64; i++)
        id.number = id.number * 257 + (uint8_t)path[i];
    return id;
}

/* Whether `option`, which has lost its dashes, is `name` with or without a value. */
static bool is(const char *option, const char *name)
{
    return strcspn(option, "=") == strlen(name) && strncmp(option, name, strlen(name)) == 0;
}

static void expect_cipher(struct lea_enc_options *enc, const char *name, size_t length)
{
    if (!matches(&cipher_pattern, name) && !isdigit((uint8_t)*name))
        return;
    for (size_t i = 0; i < sizeof enc->cipher - 1; i++)
        enc->cipher[i] = (char)(i < length ? tolower((uint8_t)name[i]) : 0);
}

static void expect_value(struct lea_enc_options *enc, const char *option, const char *value)
{
    const char *path = strcmp(value, "-") == 0 ? NULL : value;
    const struct lea_hex_option hex = {
        .given = true,
        .is_zero = *value != '\0' && strspn(value, "0") == strlen(value),
        .digits = strlen(value),
    };

    enc->input = is(option, "in") ? identify(path, 0) : enc->input;
    enc->output = is(option, "out") ? identify(path, 1) : enc->output;
    enc->kfile = is(option, "kfile") ? identify(path, 0) : enc->kfile;
    enc->key = is(option, "K") ? hex : enc->key;
    enc->iv = is(option, "iv") ? hex : enc->iv;
    enc->salt = is(option, "S") ? hex : enc->salt;
    if (!is(option, "pass"))
        return;
    if (strncmp(value, "file:", 5) == 0)
        enc->pass = identify(value + 5, 0);
    else if (strncmp(value, "fd:", 3) == 0)
        enc->pass = identify(NULL, (int)strtol(value + 3, NULL, 10));
    else
        enc->pass = strcmp(value, "stdin") == 0 ? identify(NULL, 0) : (struct lea_file_id){0};
}

static struct lea_enc_options expected_enc(const char *argument, const char *end)
{
    struct lea_enc_options enc = {.input = identify(NULL, 0), .output = identify(NULL, 1)};

    enc.cipher_is_subcommand = matches(&cipher_pattern, argument);
    expect_cipher(&enc, argument, strlen(argument));
    while ((argument = next_argument(argument)) != end && *argument != '\0') {
        if (*argument != '-')
            continue;

        const char *option = argument + (argument[1] == '-' ? 2 : 1);
        const char *equals = strchr(option, '=');

        enc.decrypts = is(option, "d") || (enc.decrypts && !is(option, "e"));
        enc.only_prints = is(option, "P") || (enc.only_prints && !is(option, "p"));
        enc.no_salt = is(option, "nosalt") || (enc.no_salt && !is(option, "salt"));
        expect_cipher(&enc, option, strcspn(option, "="));
        if (!matches(&value_pattern, argument))
            continue;
        if (equals == NULL && (argument = next_argument(argument)) == end)
            break;
        expect_value(&enc, option, equals != NULL ? equals + 1 : argument);
        if (is(option, "bufsize") && next_argument(argument) != end && !*next_argument(argument))
            argument = next_argument(argument);
    }
    return enc;
}

static bool same_hex(struct lea_hex_option a, struct lea_hex_option b)
{
    const size_t long_enough = LEA_ARGUMENT_SIZE - 32;

    return a.given == b.given && ((a.digits == b.digits && a.is_zero == b.is_zero) ||
                                  (a.digits > long_enough && b.digits > long_enough));
}

static bool same_file(struct lea_file_id a, struct lea_file_id b)
{
    return a.device == b.device && a.number == b.number;
}

static void compare_enc(const struct lea_enc_options *a, const struct lea_enc_options *b)
{
    EXPECT(strcmp(a->cipher, b->cipher) == 0);
    EXPECT(a->decrypts == b->decrypts && a->only_prints == b->only_prints);
    EXPECT(a->no_salt == b->no_salt && a->cipher_is_subcommand == b->cipher_is_subcommand);
    EXPECT(same_hex(a->key, b->key) && same_hex(a->iv, b->iv) && same_hex(a->salt, b->salt));
    EXPECT(same_file(a->input, b->input) && same_file(a->output, b->output));
    EXPECT(same_file(a->kfile, b->kfile) && same_file(a->pass, b->pass));
}

static struct lea_command expected_command(const char *line, size_t size)
{
    static const char *const names[] = {
        [LEA_SUBCOMMAND_ENC] = "enc",
        [LEA_SUBCOMMAND_SPEED] = "speed",
        [LEA_SUBCOMMAND_MAC] = "mac",
        [LEA_SUBCOMMAND_KDF] = "kdf",
    };
    const char *end = line + size;
    struct lea_command command = {0};

    if (size == 0 || end[-1] != '\0')
        return command;

    const char *slash = strrchr(line, '/');
    const char *program = slash != NULL ? slash + 1 : line;
    const char *argument = next_argument(line);

    command.is_openssl =
        strlen(program) <= LONGEST_PROGRAM_NAME && matches(&program_pattern, program);
    if (!command.is_openssl || argument == end)
        return command;
    if (matches(&cipher_pattern, argument) || matches(&enc_pattern, argument))
        command.subcommand = LEA_SUBCOMMAND_ENC;
    for (size_t i = LEA_SUBCOMMAND_ENC; i < sizeof names / sizeof names[0]; i++)
        if (strcmp(argument, names[i]) == 0)
            command.subcommand = (enum lea_subcommand)i;
    if (command.subcommand == LEA_SUBCOMMAND_ENC)
        command.enc = expected_enc(argument, end);
    for (const char *option = next_argument(argument);
         command.subcommand == LEA_SUBCOMMAND_NONE && option != end; option = next_argument(option))
        command.has_wrap_pad_option |= matches(&wrap_pad_pattern, option);
    for (; command.subcommand != LEA_SUBCOMMAND_NONE && argument != end;
         argument = next_argument(argument))
        command.provider_options += matches(&option_pattern, argument);
    return command;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint8_t wiped[sizeof(struct lea_command_parser)] = {0};
    struct input input = {data, size};
    const size_t piece_size = 1 + take_below(&input, 64);
    const char *line = (const char *)input.data;
    const struct lea_command expected = expected_command(line, input.size);
    struct lea_command_parser parser = {.identify = identify};

    for (size_t done = 0; done < input.size; done += piece_size) {
        const size_t left = input.size - done;

        lea_command_parser_feed(&parser, line + done, left < piece_size ? left : piece_size);
    }

    const struct lea_command command = lea_command_parser_finish(&parser);

    EXPECT(command.is_openssl == expected.is_openssl);
    EXPECT(command.subcommand == expected.subcommand);
    EXPECT(command.provider_options == expected.provider_options);
    EXPECT(command.has_wrap_pad_option == expected.has_wrap_pad_option);
    compare_enc(&command.enc, &expected.enc);
    EXPECT(memcmp((const uint8_t *)&parser, wiped, sizeof wiped) == 0);
    return 0;
}
