/* Output without a C library. A format knows %s, %zu and %zx. */
#ifndef CHECKER_REPORT_H
#define CHECKER_REPORT_H

#if defined(__MINGW32__) && !defined(__clang__) /* its "printf" has no %zu */
#define FORMATTED __attribute__((format(gnu_printf, 1, 2)))
#else
#define FORMATTED __attribute__((format(printf, 1, 2)))
#endif

FORMATTED void print(const char *format, ...);

/* Sets the function that prints, for fail(), which kernel and case are running. */
void set_failure_context(void (*describe)(void));

/* Prints "FAILED kernel, case: cause" and ends the run: the machine may be in any state. */
FORMATTED _Noreturn void fail(const char *format, ...);

_Noreturn void pass(void);

#endif
