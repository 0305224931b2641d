/* Prints lea-file's messages and its progress on standard error. */
#ifndef LEA_FILE_REPORT_H
#define LEA_FILE_REPORT_H

#include <stdbool.h>
#include <stdint.h>

/* Prints the message, and exits with 1. */
__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);

/* If `succeeded` is false, prints "can't ACTION NAME" and errno's description, and exits with 1. */
void require(bool succeeded, const char *action, const char *name);

/*
 * Shows the number of bytes processed, if standard error is a terminal and the work has run for at
 * least one second. `total` is 0 if it is unknown.
 */
void show_progress(const char *activity, uint64_t done, uint64_t total);
void erase_progress(void);

#endif
