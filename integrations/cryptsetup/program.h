/* The system's programs, above all cryptsetup. */
#ifndef LEA_PROGRAM_H
#define LEA_PROGRAM_H

#include <stdbool.h>

/*
 * Returns a program's path, which the caller frees, or NULL. It searches PATH, and then the sbin
 * folders, which a user's PATH may lack.
 */
char *find_program(const char *name);

/* Returns cryptsetup's path, or exits. */
char *find_cryptsetup(void);

/*
 * Runs argv[0] with no input, and returns whether it succeeded. *output is what it printed on
 * either stream, which the caller frees.
 */
bool run_captured(const char *const argv[], bool with_preload, char **output);

/* Runs argv[0] on our own streams, and returns its exit status as a shell would. */
int run(const char *const argv[], bool with_preload);

/*
 * Replaces this process with argv[0], which takes over its signals, terminal, locks and exit
 * status.
 */
_Noreturn void become(const char *const argv[], bool with_preload);

#endif
