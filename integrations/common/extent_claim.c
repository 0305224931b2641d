#define _GNU_SOURCE
#include "extent_claim.h"

#include <errno.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#define PREFIX "lea-volume"

/* Reads the claim, if there is one, on a line of /proc/net/unix. */
static bool parse_claim(char *line, struct lea_extent *claim)
{
    static const char marker[] = " @" PREFIX;
    uint64_t *const fields[] = {&claim->device, &claim->inode, &claim->start, &claim->end};
    char *next = strstr(line, marker);

    if (next == NULL)
        return false;
    next += strlen(marker);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (*next != '/')
            return false;
        *fields[i] = strtoull(next + 1, &next, 16);
    }
    return true;
}

static int look_for_rivals(const struct lea_extent *ours)
{
    FILE *const sockets = fopen("/proc/net/unix", "re");
    char line[256];
    struct lea_extent claim;
    int error = 0;

    if (sockets == NULL)
        return ENODEV;
    while (error == 0 && fgets(line, sizeof line, sockets) != NULL) {
        if (parse_claim(line, &claim) && lea_extents_overlap(&claim, ours) &&
            (claim.start != ours->start || claim.end != ours->end))
            error = EBUSY;
    }
    if (ferror(sockets))
        error = EIO;
    fclose(sockets);
    return error;
}

/* The name comes before the search, so that of two rivals the later one sees the earlier. */
int lea_claim_extent(int holder, const struct lea_extent *extent)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    const int length = snprintf(name.sun_path + 1, sizeof name.sun_path - 1,
                                PREFIX "/%" PRIx64 "/%" PRIx64 "/%" PRIx64 "/%" PRIx64,
                                extent->device, extent->inode, extent->start, extent->end);
    const size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length;

    if (bind(holder, (const struct sockaddr *)&name, (socklen_t)size) != 0)
        return errno == EADDRINUSE ? EBUSY : errno;
    return look_for_rivals(extent);
}
