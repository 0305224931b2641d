/* What the host layer needs from the operating system. */
#ifndef LEA_HOST_OS_H
#define LEA_HOST_OS_H

#include "host/command_line.h"

/* A pointer to any function. Cast it to the function's real type before a call. */
typedef void (*lea_function)(void);

/* Returns this process's parsed command line, or all zeros if that can't be read or trusted. */
struct lea_command lea_os_command(void);

/* Identifies the file at `path`, or the one open as `descriptor` if `path` is NULL. */
struct lea_file_id lea_os_identify_file(const char *path, int descriptor);

/*
 * Returns the function `name` from the library or program that contains the function `neighbour`,
 * or NULL. Never loads a library.
 */
lea_function lea_os_find_function(lea_function neighbour, const char *name);

/* Keeps lea.so in memory until the process ends. */
void lea_os_stay_loaded(void);

/* Take and release the provider's only lock, which is not recursive. */
void lea_os_lock(void);
void lea_os_unlock(void);

#endif
