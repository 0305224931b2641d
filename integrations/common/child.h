/* Waiting for child processes. */
#ifndef LEA_CHILD_H
#define LEA_CHILD_H

#include <errno.h>
#include <sys/wait.h>

enum {
    LEA_CANNOT_EXECUTE = 126,
    LEA_KILLED_BY = 128, /* plus the number of the signal that killed the process */
};

/*
 * Waits for `child`. Returns its status as a shell would, or LEA_CANNOT_EXECUTE if waiting fails.
 */
static inline int lea_wait_for_child(pid_t child)
{
    int status;

    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR)
            return LEA_CANNOT_EXECUTE;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : LEA_KILLED_BY + WTERMSIG(status);
}

#endif
