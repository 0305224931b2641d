#define _GNU_SOURCE /* O_TMPFILE */
#include "new_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report.h"

static char folder[PATH_MAX];
static char temporary[sizeof folder + sizeof "/.lea-file-XXXXXX"];
static volatile sig_atomic_t has_temporary;

static void remove_temporary(void)
{
    if (has_temporary)
        unlink(temporary);
}

/* The handler has been reset, so the signal then takes its usual effect. */
static void remove_and_die(int number)
{
    remove_temporary();
    raise(number);
}

static bool is_fatal(int number)
{
#ifdef SIGINFO
    if (number == SIGINFO)
        return false;
#endif
    return number != SIGCHLD && number != SIGCONT && number != SIGURG && number != SIGWINCH &&
           number != SIGTSTP && number != SIGTTIN && number != SIGTTOU;
}

/* A signal that is ignored, as under nohup, stays so. */
static void catch_fatal_signals(void)
{
    struct sigaction removal = {.sa_handler = remove_and_die, .sa_flags = (int)SA_RESETHAND}, old;

    for (int number = 1; number < NSIG; number++)
        if (is_fatal(number) && sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(number, &removal, NULL);
}

/* Creates an empty file under a private name, which every error and catchable signal removes. */
static int create_temporary(const char *path)
{
    sigset_t all, before;

    snprintf(temporary, sizeof temporary, "%s/.lea-file-XXXXXX", folder);
    atexit(remove_temporary);
    catch_fatal_signals();
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);

    const int fd = mkstemp(temporary);

    require(fd >= 0, "create", path);
    has_temporary = true;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return fd;
}

int begin_new_file(const char *path)
{
    char copy[PATH_MAX];

    errno = ENAMETOOLONG;
    require(strlen(path) < sizeof copy, "create", path);
    memcpy(copy, path, strlen(path) + 1);
    snprintf(folder, sizeof folder, "%s", dirname(copy));
#ifdef O_TMPFILE
    /* Such a file can get a name only through /proc. */
    const int fd =
        access("/proc/self/fd", F_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY, 0600) : -1;

    if (fd >= 0)
        return fd;
#endif
    return create_temporary(path);
}

/* Gives the file one more name. Returns false, with errno set, if it can't. */
static bool link_to(int fd, const char *name)
{
    char unnamed[32];

    snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, has_temporary ? temporary : unnamed, AT_FDCWD, name,
                  AT_SYMLINK_FOLLOW) == 0;
}

/* Only rename can replace a file in one step, and it takes a file that has a name. */
static void rename_to(int fd, const char *path)
{
    if (!has_temporary) {
        close(create_temporary(path));
        has_temporary = false;
        require(unlink(temporary) == 0, "replace", path);

        sigset_t all, before;

        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, &before);
        require(link_to(fd, temporary), "replace", path);
        has_temporary = true;
        sigprocmask(SIG_SETMASK, &before, NULL);
    }
    require(rename(temporary, path) == 0, "replace", path);
    has_temporary = false;
}

void publish_new_file(int fd, const char *path, bool may_replace)
{
    require(fsync(fd) == 0, "write", path);
    if (link_to(fd, path)) {
        remove_temporary();
        has_temporary = false;
    } else {
        /* Either the name is taken, or the filesystem has no hard links, as FAT has none. */
        const bool is_taken = errno == EEXIST || access(path, F_OK) == 0;

        if (is_taken && !may_replace)
            fail("%s has appeared in the meantime, and was left as it is", path);
        rename_to(fd, path);
    }
    require(close(fd) == 0, "write", path);

    /* A folder that may be written but not read can't be opened to sync it. */
    const int entries = open(folder, O_RDONLY);

    require(entries < 0 || fsync(entries) == 0 || errno == EINVAL, "sync the folder of", path);
    if (entries >= 0)
        close(entries);
}
