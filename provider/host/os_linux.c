#define _POSIX_C_SOURCE 200809L /* O_CLOEXEC */

#include "host/os.h"

#include "cipher/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

struct lea_command lea_os_command(void)
{
    const struct lea_command unknown = {0};

    /* Whoever starts a set-uid program chooses its argv[0]. */
    if (getauxval(AT_SECURE) != 0)
        return unknown;

    /* Not through stdio, whose buffer would keep a copy of any key among the arguments. */
    const int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return unknown;

    struct lea_command_parser parser = {.identify = lea_os_identify_file};
    char piece[512];
    ssize_t size = 0;
    do {
        size = read(file, piece, sizeof piece);
        if (size > 0)
            lea_command_parser_feed(&parser, piece, (size_t)size);
    } while (size > 0 || (size < 0 && errno == EINTR));
    lea_wipe(piece, sizeof piece);
    close(file);

    const struct lea_command command = lea_command_parser_finish(&parser);
    return size == 0 ? command : unknown;
}
