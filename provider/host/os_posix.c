/* The part of os.h that is the same wherever there is dlopen. */
#define _GNU_SOURCE /* dladdr, RTLD_NOLOAD */

#include "host/os.h"

#include <dlfcn.h>
#include <pthread.h>

/* POSIX gives the two kinds of pointer one representation, but ISO C has no cast between them. */
union address {
    lea_function function;
    void *data;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* `path` is NULL for the program. dlsym searches other files too, which may hold another libcrypto.
 */
static void *find_in(const char *path, const Dl_info *file, const char *name)
{
    void *library = dlopen(path, path == NULL ? RTLD_LAZY : RTLD_LAZY | RTLD_NOLOAD);
    Dl_info place;

    if (library == NULL)
        return NULL;
    void *found = dlsym(library, name);
    dlclose(library); /* whoever loaded it still holds it */
    return found != NULL && dladdr(found, &place) != 0 && place.dli_fbase == file->dli_fbase ? found
                                                                                             : NULL;
}

lea_function lea_os_find_function(lea_function neighbour, const char *name)
{
    union address address = {.function = neighbour};
    Dl_info file;

    if (dladdr(address.data, &file) == 0)
        return NULL;
    address.data = find_in(NULL, &file, name);
    if (address.data == NULL)
        address.data = find_in(file.dli_fname, &file, name);
    return address.function;
}

void lea_os_stay_loaded(void)
{
    Dl_info file;

    if (dladdr(&lock, &file) == 0)
        return;
    void *module = dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    if (module != NULL)
        dlclose(module);
}

void lea_os_lock(void)
{
    (void)pthread_mutex_lock(&lock);
}

void lea_os_unlock(void)
{
    (void)pthread_mutex_unlock(&lock);
}
