#define _GNU_SOURCE /* memfd_create */
#include "scratch.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "report.h"

struct scratch make_scratch(const char *start, off_t size)
{
    struct scratch file = {.fd = memfd_create("lea-cryptsetup", MFD_ALLOW_SEALING)};

    if (file.fd < 0 || write(file.fd, start, strlen(start)) != (ssize_t)strlen(start) ||
        ftruncate(file.fd, size) != 0)
        fail(EXIT_REFUSED, "can't make a scratch file: %s", strerror(errno));
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}
