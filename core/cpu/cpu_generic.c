/* Probing on an architecture that has only the portable back end. */
#include "cpu/cpu.h"

#include <stddef.h>

const char *const lea_capability_variable = NULL;

lea_features lea_probe_cpu(const char *capabilities)
{
    (void)capabilities;
    return 0;
}
