#define _GNU_SOURCE
#include "servers.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "installed_files.h"
#include "process.h"

/* Takes fork()'s result, in the parent. */
static bool adopt(struct server *server, pid_t child)
{
    server->ended = child > 0 ? watch_process(child) : -1;
    if (server->ended >= 0) {
        server->pid = child;
        return true;
    }
    warn("can't start a server");
    if (child > 0) {
        kill(child, SIGKILL);
        lea_wait_for_child(child);
    }
    return false;
}

static const char *join(const char *name, const char *value)
{
    char *both;

    if (value == NULL || asprintf(&both, "%s=%s", name, value) < 0)
        errx(FAILED, "out of memory");
    return both;
}

static _Noreturn void become_nbdkit(const struct request *request,
                                    const struct private_folder *folder, bool passphrase_is_empty)
{
    const char *argv[14] = {"nbdkit", "--foreground", "--filter=exitlast"}, **next = argv + 3;

    *next++ = join("--unix", folder->socket);
    *next++ = join("--pidfile", folder->nbdkit_ready);
    *next++ = join("--filter", lea_filter_name());
    if (request->read_only)
        *next++ = "--readonly";
    *next++ = "file";
    *next++ = join("file", request->image);
    *next++ = "exit-codes=true";
    if (request->header != NULL)
        *next++ = join("header", request->header);
    /* libcryptsetup takes an empty pipe for a failure. */
    *next = passphrase_is_empty ? "passphrase=" : "key-file=-";

    if (!lea_add_preload())
        err(FAILED, "can't find " LEA_PRELOAD_FILE);
    become(argv);
}

bool start_nbdkit(struct server *server, const struct request *request,
                  const struct private_folder *folder, const struct passphrase *passphrase, int log)
{
    int key[2];

    if (pipe2(key, O_CLOEXEC) != 0) {
        warn("can't make a pipe");
        return false;
    }

    const pid_t keeper = getpid(), child = fork();

    if (child == 0) {
        /* nbdkit's own --exit-with-parent sends SIGTERM, which is blocked. */
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != keeper)
            _exit(FAILED);
        dup2(key[0], STDIN_FILENO);
        dup2(log, STDERR_FILENO);
        become_nbdkit(request, folder, passphrase->length == 0);
    }
    close(key[0]);

    const bool started = adopt(server, child);

    /* A write fails only if nbdkit has ended, and then its own message says why. */
    for (size_t sent = 0; started && sent < passphrase->length;) {
        const ssize_t count = write(key[1], passphrase->bytes + sent, passphrase->length - sent);

        if (count < 0)
            break;
        sent += (size_t)count;
    }
    close(key[1]);
    return started;
}

bool start_nbdfuse(struct server *server, const struct request *request,
                   const struct private_folder *folder, int log)
{
    const char *argv[8] = {"nbdfuse", "-P", folder->nbdfuse_ready}, **next = argv + 3;

    if (request->read_only)
        *next++ = "-r";
    *next++ = folder->plaintext;
    *next++ = "--unix";
    *next = folder->socket;

    const pid_t child = fork();

    if (child == 0) {
        dup2(log, STDERR_FILENO);
        become(argv);
    }
    return adopt(server, child);
}
