/* Reporting a failure on OpenSSL's error queue. */
#ifndef LEA_ERRORS_H
#define LEA_ERRORS_H

#include <stdbool.h>

#include "base/instance.h"
#include "lea/reasons.h"
#include "modes/status.h"

/* The text of each reason, as OpenSSL wants it. */
extern const OSSL_ITEM lea_reasons[];

/* Both queue an error and give 0, OpenSSL's word for failure. The second adds detail, as printf. */
#define LEA_FAIL(provider, reason) LEA_FAIL_WITH(provider, reason, NULL)
#define LEA_FAIL_WITH(provider, reason, ...)                                                       \
    lea_raise(provider, __FILE__, __LINE__, __func__, reason, __VA_ARGS__)

/* OpenSSL does the formatting, and knows %zu. To MinGW's GCC, "printf" is one that doesn't. */
#if defined(__MINGW32__) && !defined(__clang__)
#define LEA_PRINTF gnu_printf
#else
#define LEA_PRINTF printf
#endif

__attribute__((cold, format(LEA_PRINTF, 6, 7))) int
lea_raise(const struct lea_provider *provider, const char *file, int line, const char *function,
          enum lea_reason reason, const char *format, ...);

/* Whatever would serve a caller asks this first. If it is false, the reason is on the queue. */
static inline bool lea_is_serving(const struct lea_provider *provider)
{
    const char *test = lea_failed_test(provider);

    if (test != NULL)
        LEA_FAIL_WITH(provider, LEA_R_SELF_TEST_FAILED, "wrong answer from %s, backend=%s ghash=%s",
                      test, provider->backend->name, provider->ghash->kernels);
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
