/*
 * Usage: kernel_loop ROW KERNEL BLOCKS SAMPLES
 *
 * Calls one LEA-128 kernel of a row of lea_backends, and prints its best time in nanoseconds.
 * test/bench/vector uses it on the processors for which the benchmark's worker isn't built.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cipher/kernels.h"

#define MOST_BLOCKS 1024

/* A trace of the kernel ends here. */
static __attribute__((noinline, used)) double read_clock(void)
{
    struct timespec now = {0};

    (void)timespec_get(&now, TIME_UTC);
    return (double)(now.tv_sec % 1000) * 1e9 + (double)now.tv_nsec;
}

static lea_mode_kernel *kernel_named(const struct lea_backend *backend, const char *name)
{
    if (strcmp(name, "ctr32") == 0)
        return backend->ctr32;
    if (strcmp(name, "cbc_decrypt") == 0)
        return backend->cbc_decrypt;
    return strcmp(name, "xts_encrypt") == 0 ? backend->xts_encrypt : NULL;
}

int main(int argc, char **argv)
{
    static _Alignas(64) uint8_t text[MOST_BLOCKS * LEA_BLOCK_SIZE];
    static uint8_t state[LEA_BLOCK_SIZE];
    static struct lea_key key;

    if (argc != 5)
        return EXIT_FAILURE;

    const size_t row = strtoul(argv[1], NULL, 10);
    const size_t blocks = strtoul(argv[3], NULL, 10);
    lea_mode_kernel *kernel =
        row < lea_backend_count ? kernel_named(&lea_backends[row], argv[2]) : NULL;
    double best = 1e18;

    if (kernel == NULL || blocks > MOST_BLOCKS ||
        (lea_backends[row].needs & ~lea_probe_cpu(NULL)) != 0)
        return EXIT_FAILURE;
    lea_set_key(&key, state, sizeof state);
    for (size_t samples = strtoul(argv[4], NULL, 10); samples > 0; samples--) {
        const double start = read_clock();

        kernel(&key, text, text, blocks, state);

        const double time = read_clock() - start;

        best = time > 0 && time < best ? time : best;
    }
    return printf("%.0f\n", best) > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
