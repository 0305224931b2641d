#define _GNU_SOURCE /* dladdr, RTLD_NOLOAD */

#include "host/os.h"

#include "cipher/bytes.h"

#include <dlfcn.h>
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

    struct lea_command_parser parser = {0};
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

/* POSIX gives the two kinds of pointer one representation, but ISO C has no cast between them. */
union address {
    lea_function function;
    void *data;
};

lea_function lea_os_find_function(lea_function neighbour, const char *name)
{
    union address address = {.function = neighbour};
    Dl_info place;

    if (dladdr(address.data, &place) == 0)
        return NULL;
    void *library = dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (library == NULL)
        return NULL;
    address.data = dlsym(library, name);
    dlclose(library); /* whoever loaded it still holds it */
    return address.function;
}
