/* All that lea-file says on standard error. */
#ifndef LEA_FILE_REPORT_H
#define LEA_FILE_REPORT_H

#include <stdbool.h>
#include <stdint.h>

/* Prints the message, and exits with 1. */
__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);

/* Unless `succeeded`, fails with "can't ACTION NAME" and the reason in errno. */
void require(bool succeeded, const char *action, const char *name);

/*
 * Shows how many bytes are done, if standard error is a terminal and the work has taken a second.
 * `total` is 0 if it is unknown.
 */
void show_progress(const char *activity, uint64_t done, uint64_t total);
void erase_progress(void);

#endif
