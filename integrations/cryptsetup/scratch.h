/* Files in memory, which cryptsetup can be given by name. */
#ifndef LEA_SCRATCH_H
#define LEA_SCRATCH_H

#include <sys/types.h>

struct scratch {
    int fd;
    char path[32]; /* valid in a child too */
};

/* Returns a file of `size` bytes: `start`, followed by zeros. Exits on failure. */
struct scratch make_scratch(const char *start, off_t size);

#endif
