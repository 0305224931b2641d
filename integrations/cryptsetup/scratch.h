/* In-memory files that have a path, which you can pass to cryptsetup. */
#ifndef LEA_SCRATCH_H
#define LEA_SCRATCH_H

#include <sys/types.h>

struct scratch {
    int fd;
    char path[32]; /* a child process can use this path too */
};

/* Creates a file of `size` bytes: the string `start`, and then zeros. Exits on failure. */
struct scratch make_scratch(const char *start, off_t size);

#endif
