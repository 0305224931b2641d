/* Child processes, and the signals that ask this one to stop. */
#ifndef LEA_MOUNT_PROCESS_H
#define LEA_MOUNT_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

#include "child.h"

/*
 * After defer_signals(), a fatal signal such as SIGINT only makes interrupted() true and ends
 * await_input(), so that the caller can undo its work. deliver_signals() lets the signal take
 * effect.
 */
bool defer_signals(void);
void deliver_signals(void);
bool interrupted(void);

/* Waits until `fd` can be read. Returns false if a deferred signal comes first. */
bool await_input(int fd);

/*
 * Replaces a new child with the program argv[0], found on PATH. On failure, exits as a shell would.
 * Blocked signals stay blocked.
 */
_Noreturn void become(const char *const *argv);

/* Runs a program, which a deferred signal terminates, and returns its status as a shell would. */
int run(const char *const *argv);

/* Returns a descriptor that becomes readable when `process` ends, or -1 with errno set. */
int watch_process(pid_t process);

#endif
