#include "libcrypto.h"

#include <string.h>

#include "protocol.h"

#ifdef _WIN32
#include <windows.h>
#define dlopen(path, flags) LoadLibraryA(path)
#define dlsym(library, name) (void *)(uintptr_t)GetProcAddress(library, name)
#define dlerror() "can't load libcrypto, or one of its functions"
#else
#include <dlfcn.h>
#endif

struct libcrypto crypto;
static void *library;

/* ISO C has no cast from an object pointer to a function pointer, so this copies the bytes. */
void find_in_libcrypto(const char *name, void *function_pointer)
{
    void *address = dlsym(library, name);

    if (address == NULL)
        die(dlerror());
    memcpy(function_pointer, &address, sizeof address);
}

void load_libcrypto(const char *path)
{
    library = dlopen(path, RTLD_NOW);
    if (library == NULL)
        die(dlerror());
#define RESOLVE(name) find_in_libcrypto(#name, &crypto.name);
    LIBCRYPTO_FUNCTIONS(RESOLVE)
#undef RESOLVE
}
