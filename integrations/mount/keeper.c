#define _GNU_SOURCE
#include "keeper.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <syslog.h>
#include <unistd.h>

#include "private_folder.h"
#include "process.h"
#include "servers.h"
#include "stop_signals.h"
#include "wind_down.h"

enum {
    LINE = 3, /* the descriptor of the socket to the command */
    POLL_MS = 5,
    WATCH_MS = 250, /* between looks at the servers' signals, and between tries to wind down */
};

struct stack {
    struct private_folder folder;
    struct server nbdkit, nbdfuse;
    int log[2];      /* the servers' standard error */
    int stop_signal; /* from block_stop_signals() */
    bool in_background;
};

/* Prints a line for the user while there is one, and sends it to syslog after that. */
static void log_line(const struct stack *stack, const char *line)
{
    if (stack->in_background)
        syslog(LOG_DAEMON | LOG_ERR, "%s", line);
    else
        fprintf(stderr, "%s\n", line);
}

/* Passes on what the servers have printed. */
static void relay_log(struct stack *stack)
{
    static char line[2 * PATH_MAX];
    static size_t length;

    while (read(stack->log[0], &line[length], 1) == 1) {
        if (line[length] != '\n' && ++length < sizeof line - 1)
            continue;
        line[length] = '\0';
        length = 0;
        log_line(stack, line);
    }
}

static bool must_stop(const struct stack *stack)
{
    return was_told_to_stop(getpid()) || was_told_to_stop(stack->nbdkit.pid) ||
           was_told_to_stop(stack->nbdfuse.pid);
}

/*
 * Relays the log until the server makes its `ready_file`, which gives true. It gives false if the
 * server ends or the work is called off. Without a file, it waits for the end alone.
 */
static bool attend(struct stack *stack, const struct server *server, const char *ready_file)
{
    struct pollfd events[] = {
        {.fd = server->ended, .events = POLLIN},
        {.fd = ready_file != NULL ? LINE : -1, .events = POLLIN},
        {.fd = stack->log[0], .events = POLLIN},
    };

    while (ready_file == NULL || access(ready_file, F_OK) != 0) {
        poll(events, 3, ready_file != NULL ? POLL_MS : -1);
        relay_log(stack);
        if (events[0].revents != 0 || events[1].revents != 0)
            return false;
        if (ready_file != NULL && must_stop(stack)) {
            warnx("told to stop while opening the volume");
            return false;
        }
    }
    return true;
}

/* Waits for the server to end, and returns its status as a shell would. */
static int await_end(struct stack *stack, const struct server *server)
{
    attend(stack, server, NULL);
    return lea_wait_for_child(server->pid);
}

/* Names a server that ended with this status, unless it is 0. */
static void report_end(const struct stack *stack, const struct server *server, int status)
{
    char line[128];

    if (status == 0)
        return;
    if (status > LEA_KILLED_BY)
        snprintf(line, sizeof line, "lea-mount: %s died of signal %d (%s)%s", server->name,
                 status - LEA_KILLED_BY, strsignal(status - LEA_KILLED_BY),
                 status == LEA_KILLED_BY + SIGKILL ? ": memory may have run out, see dmesg" : "");
    else
        snprintf(line, sizeof line, "lea-mount: %s failed with status %d", server->name, status);
    log_line(stack, line);
}

/*
 * Ends a server, and returns its status, or 0 if it was still running or never started. Call it
 * only before there is a device, when nothing can have been written.
 */
static int end_server(struct stack *stack, const struct server *server)
{
    if (server->pid == 0)
        return 0;

    const bool had_ended = poll(&(struct pollfd){.fd = server->ended, .events = POLLIN}, 1, 0) > 0;

    kill(server->pid, SIGKILL);

    const int status = await_end(stack, server);

    return had_ended ? status : 0;
}

/* Ends both servers after a failure to open the volume, and returns the status for the command. */
static enum status abandon(struct stack *stack)
{
    report_end(stack, &stack->nbdfuse, end_server(stack, &stack->nbdfuse));

    const int status = end_server(stack, &stack->nbdkit);

    if (status == WRONG_PASSPHRASE || status == BUSY)
        return (enum status)status;
    report_end(stack, &stack->nbdkit, status);
    return FAILED;
}

/* Holds `device` for as long as the command wants it, and returns once nbdfuse has ended. */
static void watch_over(struct stack *stack, const struct loop *loop, int device, pid_t command)
{
    struct pollfd events[] = {
        {.fd = stack->nbdfuse.ended, .events = POLLIN},
        {.fd = LINE, .events = POLLIN},
        {.fd = stack->stop_signal, .events = POLLIN},
        {.fd = stack->log[0], .events = POLLIN},
    };
    struct pollfd *const ended = &events[0], *const line = &events[1], *const told = &events[2];
    bool stopping = false;

    while (ended->revents == 0) {
        poll(events, 4, WATCH_MS);
        relay_log(stack);
        if (line->revents != 0) {
            close(device);
            line->fd = -1;
        }
        if (!stopping && must_stop(stack)) {
            stopping = true;
            told->fd = -1;
            if (getppid() == command)
                kill(command, SIGTERM);
        }
        if (stopping)
            wind_down(loop);
    }
}

/* Returns the open file of plaintext, or -1. */
static int serve(struct stack *stack, const struct request *request, struct passphrase *passphrase)
{
    const struct private_folder *const folder = &stack->folder;
    const bool started = start_nbdkit(&stack->nbdkit, request, folder, passphrase, stack->log[1]);

    forget_passphrase(passphrase);
    if (!started || !attend(stack, &stack->nbdkit, folder->nbdkit_ready) ||
        !start_nbdfuse(&stack->nbdfuse, request, folder, stack->log[1]) ||
        !attend(stack, &stack->nbdfuse, folder->nbdfuse_ready))
        return -1;

    const int file = open(folder->plaintext, (request->read_only ? O_RDONLY : O_RDWR) | O_CLOEXEC);

    if (file < 0)
        warn("can't open nbdfuse's file");
    return file;
}

/* Holds nothing of the command's that someone may wait for: a pipe, a lock, a working folder. */
static void part_from_command(int line)
{
    setsid();
    dup2(line, LINE);
    fcntl(LINE, F_SETFD, FD_CLOEXEC);
    closefrom(LINE + 1);
    if (!freopen("/dev/null", "r", stdin) || !freopen("/dev/null", "w", stdout))
        err(FAILED, "/dev/null");
}

void keep_volume(const struct request *request, unsigned sector_size, struct passphrase *passphrase,
                 pid_t command, int line)
{
    struct keeper_report report = {.status = FAILED};
    struct stack stack = {.nbdkit.name = "nbdkit", .nbdfuse.name = "nbdfuse"};
    int device = -1;

    part_from_command(line);
    /* The servers inherit this. Short of memory, they must not wait for their own device. */
    prctl(PR_SET_IO_FLUSHER, 1, 0, 0, 0);
    stack.stop_signal = block_stop_signals();
    if (stack.stop_signal < 0) {
        warn("can't watch for signals");
    } else if (pipe2(stack.log, O_CLOEXEC | O_NONBLOCK) != 0) { /* or a full log stalls a flush */
        warn("can't make a pipe");
    } else if (make_private_folder(&stack.folder)) {
        const int file = serve(&stack, request, passphrase);

        if (file >= 0) {
            device = attach_loop(&report.loop, file, sector_size, request->read_only);
            close(file);
        }
        report.status = device >= 0 ? DONE : abandon(&stack);
        remove_private_folder(&stack.folder);
    }
    forget_passphrase(passphrase);

    if (write(LINE, &report, sizeof report) < 0 && errno != EPIPE)
        warn("can't report to the command");
    if (device < 0)
        _exit((int)report.status);

    dup2(STDOUT_FILENO, STDERR_FILENO);
    stack.in_background = true;
    watch_over(&stack, &report.loop, device, command);
    report_end(&stack, &stack.nbdfuse, await_end(&stack, &stack.nbdfuse));
    report_end(&stack, &stack.nbdkit, await_end(&stack, &stack.nbdkit));
    _exit(DONE);
}
