/*
 * A preload under which cryptsetup's benchmark of PBKDF2 ends at once, with a low count. Every
 * re-encryption runs it for half a second, and no option turns that off.
 */
#include <sys/resource.h>
#include <time.h>

__attribute__((visibility("default"))) int getrusage(int who, struct rusage *usage)
{
    static time_t seconds;

    (void)who;
    *usage = (struct rusage){.ru_utime.tv_sec = ++seconds};
    return 0;
}
