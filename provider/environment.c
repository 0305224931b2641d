#define _GNU_SOURCE /* secure_getenv */

#include "environment.h"

#include <stdlib.h>

const char *lea_trusted_getenv(const char *name)
{
    return secure_getenv(name);
}
