/* select_backend LEAF1 LEAF7 XCR0 [IA32CAP]: prints what a made-up x86-64 processor would get. */
#include <stdio.h>
#include <stdlib.h>

#include "cipher/kernels.h"
#include "cpu/cpu_x86.h"

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5)
        return EXIT_FAILURE;

    const struct lea_x86_cpu cpu = {strtoull(argv[1], NULL, 0), strtoull(argv[2], NULL, 0),
                                    strtoull(argv[3], NULL, 0)};
    const lea_features features = lea_x86_features(&cpu, argv[4]);

    printf("%s %s\n", lea_select_backend(features)->name, lea_select_ghash(features)->name);
    return EXIT_SUCCESS;
}
