/* The system's cryptsetup. */
#ifndef LEA_PROGRAM_H
#define LEA_PROGRAM_H

#include <stdbool.h>

/* Its path: from PATH, or else from the sbin folders, which a user's PATH may lack. */
char *find_cryptsetup(void);

/*
 * Runs argv[0] with no input, and returns whether it succeeded. *output is what it printed on
 * either stream, which the caller frees.
 */
bool run_captured(const char *const argv[], bool with_preload, char **output);

/* Runs argv[0] on our own streams, and returns its exit status as a shell would. */
int run(const char *const argv[], bool with_preload);

/* Replaces this process, so that signals, the terminal, locks and the exit status are argv[0]'s. */
_Noreturn void become(const char *const argv[], bool with_preload);

#endif
