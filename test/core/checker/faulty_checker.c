/*
 * Usage: faulty_checker FAULT
 *
 * Checks a back end with one of its architecture's faults in it, to show that the checker notices.
 */
#include <string.h>

#include "cases.h"
#include "platform.h"
#include "report.h"

struct fault {
    const char *name;
    lea_mode_kernel *ctr32;
};

extern const struct fault faults[]; /* ends with a NULL name */

void checker_main(const char *argument)
{
    struct lea_backend row = lea_backends[lea_backend_count - 2]; /* the plainest in assembly */
    const struct fault *fault = faults;

    while (fault->name != NULL && strcmp(fault->name, argument) != 0)
        fault++;
    if (fault->name == NULL)
        fail("no fault is named \"%s\"", argument);
    row.name = "faulty";
    row.ctr32 = fault->ctr32;
    check_backend(&row, FEW_CASES);
    pass();
}
