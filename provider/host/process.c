#define _GNU_SOURCE /* secure_getenv */

#include "host/environment.h"

#include <stdlib.h>
#ifndef _WIN32
#include <unistd.h>
#endif

const char *lea_trusted_getenv(const char *name)
{
#ifdef _WIN32
    return getenv(name); /* Windows has no set-uid programs */
#elif defined(__APPLE__) || defined(__FreeBSD__)
    return issetugid() ? NULL : getenv(name);
#else
    return secure_getenv(name);
#endif
}
