/* From a failure of the core to the reason that applications see, which has the same name. */
#ifndef LEA_REASON_H
#define LEA_REASON_H

#include "lea/reasons.h"
#include "modes/status.h"

static inline enum lea_reason lea_reason_for(enum lea_status status)
{
#define REASON_OF_THAT_NAME(name) LEA_R_##name,
    static const enum lea_reason reasons[] = {LEA_R_NONE, LEA_FAILURES(REASON_OF_THAT_NAME)};
#undef REASON_OF_THAT_NAME

    return reasons[status];
}

#endif
