/* Reporting a failure on OpenSSL's error queue. */
#ifndef LEA_ERRORS_H
#define LEA_ERRORS_H

#include <stdbool.h>

#include "base/instance.h"
#include "lea/reasons.h"
#include "modes/status.h"

/* The message for each reason code, in the form that OpenSSL asks for. */
extern const OSSL_ITEM lea_reasons[];

/*
 * Both macros queue an error and evaluate to 0, which means failure to OpenSSL. LEA_FAIL_WITH adds
 * details from a printf format and its arguments.
 */
#define LEA_FAIL(provider, reason) LEA_FAIL_WITH(provider, reason, NULL)
#define LEA_FAIL_WITH(provider, reason, ...)                                                       \
    lea_raise(provider, __FILE__, __LINE__, __func__, reason, __VA_ARGS__)

/*
 * OpenSSL formats the details, and supports %zu. In MinGW's GCC, the "printf" format check rejects
 * %zu, and "gnu_printf" accepts it.
 */
#if defined(__MINGW32__) && !defined(__clang__)
#define LEA_PRINTF gnu_printf
#else
#define LEA_PRINTF printf
#endif

/* Implements LEA_FAIL_WITH, and returns 0. `format` may be NULL. */
__attribute__((cold, format(LEA_PRINTF, 6, 7))) int
lea_raise(const struct lea_provider *provider, const char *file, int line, const char *function,
          enum lea_reason reason, const char *format, ...);

/* NULL, or the name of a self-test that failed in any library context. It is never cleared. */
extern _Atomic(const char *) lea_failed_test_name;

static inline const char *lea_failed_test(void)
{
    return atomic_load_explicit(&lea_failed_test_name, memory_order_relaxed);
}

/* Queues the error that names a failed self-test. */
__attribute__((cold)) void lea_raise_failed_test(const struct lea_provider *provider,
                                                 const char *test);

/*
 * Returns true if no self-test has failed. Otherwise queues an error and returns false. Call this
 * before doing any work for an application.
 */
static inline bool lea_is_serving(const struct lea_provider *provider)
{
    const char *test = lea_failed_test();

    if (test != NULL)
        lea_raise_failed_test(provider, test);
    return test == NULL;
}

/* Returns the public reason that has the same name as a status of the core. */
static inline enum lea_reason lea_reason_for(enum lea_status status)
{
#define REASON_OF_THAT_NAME(name) LEA_R_##name,
    static const enum lea_reason reasons[] = {LEA_R_NONE, LEA_FAILURES(REASON_OF_THAT_NAME)};
#undef REASON_OF_THAT_NAME

    return reasons[status];
}

#endif
