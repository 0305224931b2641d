/* Usage: hold_volume PATH... Holds the first lock, and prints what trying each other gives. */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "volume_lock.h"

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: hold_volume PATH...");
    if (lea_lock_volume(argv[1]) < 0)
        errx(1, "%s: %s", argv[1], lea_lock_error(errno));
    for (int i = 2; i < argc; i++) {
        const int lock = lea_lock_volume(argv[i]);

        if (lock < 0 && errno != EBUSY)
            errx(1, "%s: %s", argv[i], lea_lock_error(errno));
        puts(lock < 0 ? "busy" : "free");
        if (lock >= 0)
            close(lock);
    }
    return 0;
}
