/*
 * windows_line LINE: prints the subcommand and the number of -provider options in a Windows command
 * line, in a code page where every byte from 0x81 up starts a two-byte character.
 */
#include <stdio.h>

#include "host/command_line.h"

static bool leads_pair(char byte)
{
    return (unsigned char)byte > 0x80;
}

int main(int argc, char **argv)
{
    struct lea_command_parser parser = {0};

    if (argc != 2)
        return 1;
    lea_command_parser_feed_windows(&parser, argv[1], leads_pair);

    const struct lea_command command = lea_command_parser_finish(&parser);

    return printf("%d %zu\n", (int)command.subcommand, command.provider_options) < 0;
}
