/* What the host layer needs from the operating system. */
#ifndef LEA_HOST_OS_H
#define LEA_HOST_OS_H

#include "host/command_line.h"

/* To be cast to the function's real type. */
typedef void (*lea_function)(void);

/* This process's command. It is all zero when the command line can't be read or trusted. */
struct lea_command lea_os_command(void);

/* Identifies the file at `path`, or the one open as `descriptor` if `path` is NULL. */
struct lea_file_id lea_os_identify_file(const char *path, int descriptor);

/* The function `name` of the library or program that holds `neighbour`, or NULL. Loads nothing. */
lea_function lea_os_find_function(lea_function neighbour, const char *name);

/* Keeps this module in memory until the process ends. */
void lea_os_stay_loaded(void);

/* The module's one lock, which isn't recursive. */
void lea_os_lock(void);
void lea_os_unlock(void);

#endif
