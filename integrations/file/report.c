#define _POSIX_C_SOURCE 200809L
#include "report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    FIRST_DELAY_MS = 1000,
    LATER_DELAY_MS = 200,
};

static int shown_width;

void fail(const char *format, ...)
{
    va_list arguments;

    erase_progress();
    fputs("lea-file: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void require(bool succeeded, const char *action, const char *name)
{
    if (!succeeded)
        fail("can't %s %s: %s", action, name, strerror(errno));
}

void show_progress(const char *activity, uint64_t done, uint64_t total)
{
    static int64_t due_ms;
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);

    const int64_t now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;

    if (due_ms == 0)
        due_ms = now_ms + FIRST_DELAY_MS;
    if (now_ms < due_ms)
        return;
    due_ms = now_ms + LATER_DELAY_MS;
    if (!isatty(STDERR_FILENO))
        return;
    erase_progress();
    shown_width = fprintf(stderr, "%s: %" PRIu64 " MiB", activity, done >> 20);
    if (total != 0)
        shown_width += fprintf(stderr, " of %" PRIu64, total >> 20);
}

void erase_progress(void)
{
    if (shown_width > 0)
        fprintf(stderr, "\r%*s\r", shown_width, "");
    shown_width = 0;
}
