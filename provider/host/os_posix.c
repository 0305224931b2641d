/* The part of os.h that is the same wherever there is dlopen. */
#define _GNU_SOURCE /* dladdr, RTLD_NOLOAD */
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64 /* or a 32-bit stat fails on a file of 2 GiB */

#include "host/os.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/stat.h>

/* POSIX gives the two kinds of pointer one representation, but ISO C has no cast between them. */
union address {
    lea_function function;
    void *data;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/*
 * `path` is NULL for the program. dlsym searches other files too, which may hold another libcrypto.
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

struct lea_file_id lea_os_identify_file(const char *path, int descriptor)
{
    const struct lea_file_id none = {0};
    struct stat file;

    if ((path != NULL ? stat(path, &file) : fstat(descriptor, &file)) != 0)
        return none;
    if (S_ISBLK(file.st_mode)) /* a disk may have several nodes */
        return (struct lea_file_id){(uint64_t)file.st_rdev, UINT64_MAX};
    return S_ISREG(file.st_mode) ? (struct lea_file_id){(uint64_t)file.st_dev, file.st_ino} : none;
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
