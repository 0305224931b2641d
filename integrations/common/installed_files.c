#define _GNU_SOURCE /* asprintf, dladdr */
#include "installed_files.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* The program or the library that this code was linked into, with links resolved. */
static char *own_path(void)
{
    static const char anchor = 0;
    const void *program_headers = (void *)getauxval(AT_PHDR); // NOLINT(performance-no-int-to-ptr)
    Dl_info self, program;

    /* For a program, dladdr gives only argv[0]. */
    const bool in_library = dladdr(&anchor, &self) != 0 && dladdr(program_headers, &program) != 0 &&
                            self.dli_fbase != program.dli_fbase;

    return realpath(in_library ? self.dli_fname : "/proc/self/exe", NULL);
}

/* The absolute path of an existing file, given relative to our own folder, or NULL. */
static char *beside(const char *relative)
{
    char *self = own_path(), *joined = NULL, *found = NULL;

    if (self != NULL &&
        asprintf(&joined, "%.*s/%s", (int)(strrchr(self, '/') - self), self, relative) >= 0) {
        found = realpath(joined, NULL);
        free(joined);
    }
    free(self);
    return found;
}

static char *beside_or_by_name(const char *file)
{
    char *path = beside(file);

    return path != NULL ? path : strdup("lea");
}

char *lea_provider_name(void)
{
    return beside_or_by_name("lea.so");
}

char *lea_filter_name(void)
{
    return beside_or_by_name("nbdkit-lea-filter.so");
}

static bool prepend_to_preloads(const char *path)
{
    const char *others = getenv("LD_PRELOAD");
    char *list = NULL;

    if (asprintf(&list, "%s%s%s", path, others != NULL ? ":" : "", others != NULL ? others : "") <
        0)
        return false;

    const bool done = setenv("LD_PRELOAD", list, 1) == 0;

    free(list);
    return done;
}

/* LD_PRELOAD can't quote its separators, so a path with one travels as an open descriptor. */
static bool prepend_as_descriptor(const char *path)
{
    char alias[32];
    const int fd = open(path, O_RDONLY);

    snprintf(alias, sizeof alias, "/proc/self/fd/%d", fd);
    return fd >= 0 && prepend_to_preloads(alias);
}

bool lea_add_preload(void)
{
    char *path = beside(LEA_PRELOAD_FILE);

    if (path == NULL)
        path = beside(LEA_PRELOAD_DIR_FROM_BINDIR "/" LEA_PRELOAD_FILE);
    if (path == NULL)
        return false;

    const bool done =
        strpbrk(path, " :$") == NULL ? prepend_to_preloads(path) : prepend_as_descriptor(path);

    free(path);
    return done;
}
