#include "host/os.h"

#include "cipher/bytes.h"

#include <sys/types.h>

#include <stdlib.h>
#include <sys/sysctl.h>
#include <unistd.h>

struct lea_command lea_os_command(void)
{
    struct lea_command command = {0};

    /* Whoever starts a set-uid program chooses its argv[0]. */
    if (issetugid())
        return command;

    const int name[] = {CTL_KERN, KERN_PROC, KERN_PROC_ARGS, getpid()};
    const unsigned depth = sizeof name / sizeof name[0];
    size_t size = 0;
    if (sysctl(name, depth, NULL, &size, NULL, 0) != 0)
        return command;

    /* The spare byte shows a line that has grown since, and so may have been cut short. */
    const size_t room = size + 1;
    char *line = malloc(room);
    if (line == NULL)
        return command;

    size = room;
    if (sysctl(name, depth, line, &size, NULL, 0) == 0 && size < room) {
        struct lea_command_parser parser = {.identify = lea_os_identify_file};

        lea_command_parser_feed(&parser, line, size);
        command = lea_command_parser_finish(&parser);
    }
    lea_wipe(line, room); /* a key may be among the arguments */
    free(line);
    return command;
}
