#define _GNU_SOURCE
#include "process.h"

#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    NOT_FOUND = 127,
};

/* Never read, so that a signal stays pending until it is unblocked. */
static int deferred = -1;

static void unblock_signals(void)
{
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

bool defer_signals(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    struct sigaction action;
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        /* Blocking one that is ignored, as under nohup, would make it count again. */
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, fatal[i]);
    }
    deferred = signalfd(-1, &set, SFD_CLOEXEC);
    if (deferred < 0) {
        warn("can't watch for signals");
        return false;
    }
    sigprocmask(SIG_BLOCK, &set, NULL);
    return true;
}

void deliver_signals(void)
{
    close(deferred);
    deferred = -1;
    unblock_signals();
}

bool interrupted(void)
{
    return poll(&(struct pollfd){.fd = deferred, .events = POLLIN}, 1, 0) > 0;
}

bool await_input(int fd)
{
    struct pollfd events[] = {{.fd = fd, .events = POLLIN}, {.fd = deferred, .events = POLLIN}};

    while (poll(events, 2, -1) < 0 && errno == EINTR)
        continue;
    return events[1].revents == 0;
}

void become(const char *const *argv)
{
    execvp(argv[0], (char *const *)argv);

    const int status = errno == ENOENT ? NOT_FOUND : LEA_CANNOT_EXECUTE;

    warn("can't run %s", argv[0]);
    _exit(status);
}

int run(const char *const *argv)
{
    const pid_t child = fork();

    if (child == 0) {
        unblock_signals();
        become(argv);
    }
    if (child < 0) {
        warn("can't run %s", argv[0]);
        return LEA_CANNOT_EXECUTE;
    }

    const int ended = watch_process(child);

    if (ended >= 0) {
        if (!await_input(ended))
            kill(child, SIGTERM);
        close(ended);
    }
    return lea_wait_for_child(child);
}

int watch_process(pid_t process)
{
    return (int)syscall(SYS_pidfd_open, process, 0);
}
