/* When the system fails it, the provider must take its host for an ordinary program. */
#define _POSIX_C_SOURCE 200809L

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "expect.h"
#include "host/host.h"
#include "host/os.h"

static bool is_set_uid;
static bool has_proc = true;

/* The linker's --wrap sends the provider's calls here. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
unsigned long __wrap_getauxval(unsigned long type);
int __wrap_open(const char *path, int flags, unsigned mode);
int __real_open(const char *path, int flags, ...);
void *__wrap_dlopen(const char *path, int flags);

unsigned long __wrap_getauxval(unsigned long type)
{
    return type == AT_SECURE && is_set_uid;
}

int __wrap_open(const char *path, int flags, unsigned mode)
{
    static const char line[] = "openssl\0enc\0-provider\0lea";
    int ends[2];

    if (strcmp(path, "/proc/self/cmdline") != 0)
        return __real_open(path, flags, mode); /* as for coverage counts */
    if (!has_proc) {
        errno = ENOENT;
        return -1;
    }
    EXPECT(pipe(ends) == 0 && write(ends[1], line, sizeof line) == sizeof line);
    close(ends[1]);
    return ends[0];
}

void *__wrap_dlopen(const char *path, int flags)
{
    (void)path, (void)flags;
    return NULL;
}
/* NOLINTEND(bugprone-reserved-identifier) */

int main(void)
{
    const OSSL_DISPATCH no_upcalls[] = {{0, NULL}};

    EXPECT(lea_host_is_openssl_enc());
    lea_host_keep_default_provider(NULL, no_upcalls); /* it must call none of them */
    EXPECT(lea_os_find_function(NULL, "abort") == NULL);
    EXPECT(lea_os_find_function(abort, "abort") == NULL);

    is_set_uid = true;
    EXPECT(!lea_host_is_openssl_enc());
    is_set_uid = false;
    has_proc = false;
    EXPECT(!lea_host_is_openssl_enc());
    return 0;
}
