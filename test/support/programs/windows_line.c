/*
 * windows_line LINE: prints the subcommand and the number of -provider options in a Windows command
 * line, in a code page where every byte from 0x81 up starts a two-byte character. Before
 * those it prints each path that the parser looks up, on a line of its own.
 */
#include <stdio.h>

#include "host/command_line.h"

static bool leads_pair(char byte)
{
    return (unsigned char)byte > 0x80;
}

static struct lea_file_id print_path(const char *path, int descriptor)
{
    (void)descriptor;
    if (path != NULL)
        (void)puts(path);
    return (struct lea_file_id){0};
}

int main(int argc, char **argv)
{
    struct lea_command_parser parser = {.identify = print_path};

    if (argc != 2)
        return 1;
    lea_command_parser_feed_windows(&parser, argv[1], leads_pair);

    const struct lea_command command = lea_command_parser_finish(&parser);

    return printf("%d %zu\n", (int)command.subcommand, command.provider_options) < 0;
}
