/* The command-line reader, fed in pieces, against regular expressions over whole arguments. */
#define _POSIX_C_SOURCE 200809L

#include "host/command_line.h"

#include <regex.h>

#include "input.h"

#define LONGEST_PROGRAM_NAME 31

static regex_t program_pattern;
static regex_t option_pattern;
static regex_t cipher_pattern;

__attribute__((constructor)) static void compile_patterns(void)
{
    const int flags = REG_EXTENDED | REG_NOSUB;

    EXPECT(regcomp(&program_pattern, "^openssl(-?[0-9]+(\\.[0-9]+)*)?(\\.exe)?$", flags) == 0);
    EXPECT(regcomp(&cipher_pattern, "^[Ll][Ee][Aa]", flags) == 0);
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
    if (matches(&cipher_pattern, argument))
        command.subcommand = LEA_SUBCOMMAND_ENC;
    for (size_t i = LEA_SUBCOMMAND_ENC; i < sizeof names / sizeof names[0]; i++)
        if (strcmp(argument, names[i]) == 0)
            command.subcommand = (enum lea_subcommand)i;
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
    struct lea_command_parser parser = {0};

    for (size_t done = 0; done < input.size; done += piece_size) {
        const size_t left = input.size - done;

        lea_command_parser_feed(&parser, line + done, left < piece_size ? left : piece_size);
    }

    const struct lea_command command = lea_command_parser_finish(&parser);

    EXPECT(command.is_openssl == expected.is_openssl);
    EXPECT(command.subcommand == expected.subcommand);
    EXPECT(command.provider_options == expected.provider_options);
    EXPECT(memcmp((const uint8_t *)&parser, wiped, sizeof wiped) == 0);
    return 0;
}
