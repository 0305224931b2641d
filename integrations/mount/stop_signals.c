#define _GNU_SOURCE
#include "stop_signals.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>

static const int stop_signals[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT};

int block_stop_signals(void)
{
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < sizeof stop_signals / sizeof *stop_signals; i++)
        sigaddset(&set, stop_signals[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return signalfd(-1, &set, SFD_CLOEXEC);
}

/* Bit N - 1 stands for signal N. */
static unsigned long long pending_signals(pid_t process)
{
    static const char field[] = "ShdPnd:";
    unsigned long long pending = 0;
    char path[32], line[128];

    snprintf(path, sizeof path, "/proc/%d/status", process);

    FILE *const status = fopen(path, "re");

    if (status == NULL)
        return 0;
    while (fgets(line, sizeof line, status) != NULL) {
        if (strncmp(line, field, strlen(field)) == 0)
            pending = strtoull(line + strlen(field), NULL, 16);
    }
    fclose(status);
    return pending;
}

bool was_told_to_stop(pid_t process)
{
    const unsigned long long pending = pending_signals(process);

    for (size_t i = 0; i < sizeof stop_signals / sizeof *stop_signals; i++) {
        if (pending >> (stop_signals[i] - 1) & 1)
            return true;
    }
    return false;
}
