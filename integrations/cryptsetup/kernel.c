#define _GNU_SOURCE /* O_CLOEXEC */
#include "kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <linux/if_alg.h>

static bool lea_is_listed(void)
{
    FILE *list = fopen("/proc/crypto", "re");
    char line[256], name[64];
    bool found = false;

    if (list == NULL)
        return false;
    while (!found && fgets(line, sizeof line, list) != NULL)
        found = sscanf(line, "name : %63s", name) == 1 &&
                (strcmp(name, "lea") == 0 || strstr(name, "(lea)") != NULL);
    fclose(list);
    return found;
}

static bool lea_can_be_bound(void)
{
    const struct sockaddr_alg address = {
        .salg_family = AF_ALG, .salg_type = "skcipher", .salg_name = "ecb(lea)"};
    const int fd = socket(AF_ALG, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return false;

    const bool bound = bind(fd, (const struct sockaddr *)&address, sizeof address) == 0;

    close(fd);
    return bound;
}

bool kernel_has_lea(void)
{
    return lea_is_listed() || lea_can_be_bound();
}

bool kernel_holds(const char *path)
{
    struct stat status;

    if (path == NULL || stat(path, &status) != 0 || !S_ISBLK(status.st_mode))
        return false;

    const int fd = open(path, O_RDONLY | O_EXCL | O_CLOEXEC);

    if (fd < 0)
        return errno == EBUSY;
    close(fd);
    return false;
}
