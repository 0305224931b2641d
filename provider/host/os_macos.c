#include "host/os.h"

#include <crt_externs.h>
#include <string.h>
#include <unistd.h>

struct lea_command lea_os_command(void)
{
    const struct lea_command unknown = {0};

    /* Whoever starts a set-uid program chooses its argv[0]. */
    if (issetugid())
        return unknown;

    /* This is main's own array, which a program may have cut short. */
    char *const *arguments = *_NSGetArgv();
    const int count = *_NSGetArgc();
    struct lea_command_parser parser = {.identify = lea_os_identify_file};

    for (int i = 0; i < count && arguments[i] != NULL; i++) {
        const size_t size = strlen(arguments[i]) + 1;
        const char *rest = arguments[i] + size;

        lea_command_parser_feed(&parser, arguments[i], size);
        /* `enc` cuts "-in=f" at the '=', which leaves the value in a gap before the next one. */
        if (parser.awaited != NULL && i + 1 < count && rest < arguments[i + 1])
            lea_command_parser_feed(&parser, rest, strlen(rest) + 1);
    }
    return lea_command_parser_finish(&parser);
}
