/*
 * Usage: kernel_checker [--sample]
 *
 * Checks every kernel that this processor can run. --sample is for emulators: only the rows that
 * the provider would choose get every case. Rows are printed as name/features needed, in hex.
 */
#include <string.h>

#include "cases.h"
#include "platform.h"
#include "report.h"

static enum coverage coverage_of(bool sampling, bool chosen)
{
    return sampling && !chosen ? FEW_CASES : EVERY_CASE;
}

void checker_main(const char *argument)
{
    lea_features features = lea_probe_cpu(NULL);
    const struct lea_backend *backend = lea_select_backend(features);
    const struct lea_ghash *ghash = lea_select_ghash(features);
    bool sampling = strcmp(argument, "--sample") == 0;

    if (!sampling && *argument != '\0')
        fail("usage: kernel_checker [--sample]");
    print("chosen %s/%zx %s/%zx\n", backend->name, (size_t)backend->needs, ghash->name,
          (size_t)ghash->needs);
    for (const struct lea_backend *row = lea_backends; row < lea_backends + lea_backend_count;
         row++)
        if ((row->needs & ~features) == 0)
            check_backend(row, coverage_of(sampling, row == backend));
    for (const struct lea_ghash *row = lea_ghashes; row < lea_ghashes + lea_ghash_count; row++)
        if ((row->needs & ~features) == 0)
            check_ghash(row, coverage_of(sampling, row == ghash));
    pass();
}
