/* Messages on stderr. The exit statuses are cryptsetup's own. */
#ifndef LEA_REPORT_H
#define LEA_REPORT_H

enum exit_status {
    EXIT_REFUSED = 1,
    EXIT_NO_MEMORY = 3,
    EXIT_WRONG_DEVICE = 4,
    EXIT_BUSY = 5,
    EXIT_CANNOT_RUN = 127,
};

__attribute__((format(printf, 1, 2))) void warn(const char *format, ...);
__attribute__((format(printf, 2, 3))) _Noreturn void fail(enum exit_status status,
                                                          const char *format, ...);

/* Returns what an allocation returned, or fails if that is NULL. */
void *allocated(void *memory);

#endif
