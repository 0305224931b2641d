/* The part of os.h that is the same wherever there is dlopen. */
#define _GNU_SOURCE /* dladdr, RTLD_NOLOAD */

#include "host/os.h"

#include <dlfcn.h>

/* POSIX gives the two kinds of pointer one representation, but ISO C has no cast between them. */
union address {
    lea_function function;
    void *data;
};

lea_function lea_os_find_function(lea_function neighbour, const char *name)
{
    union address address = {.function = neighbour};
    Dl_info place;

    if (dladdr(address.data, &place) == 0)
        return NULL;
    void *library = dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (library == NULL)
        return NULL;
    address.data = dlsym(library, name);
    dlclose(library); /* whoever loaded it still holds it */
    return address.function;
}
