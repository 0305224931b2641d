#define _GNU_SOURCE /* secure_getenv */

#include "host/environment.h"

#include <stdlib.h>

const char *lea_trusted_getenv(const char *name)
{
#ifdef _WIN32
    return getenv(name); /* Windows has no set-uid programs */
#else
    return secure_getenv(name);
#endif
}
