#define _GNU_SOURCE /* dladdr */
#include "integrity.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "modes/cmac.h"

static const uint8_t public_key[16] = {'l', 'e', 'a', '-', 'a', 'p', 'p', 'r',
                                       'o', 'v', 'e', 'd', '.', 's', 'o', '\n'};

/*
 * The module's own file, mapped as the module loads. Later its path may lead elsewhere, after a
 * chdir or an upgrade, and the program may close descriptors that it doesn't know. NULL if it can't
 * be read.
 */
static void *file;
static size_t file_size;

__attribute__((constructor)) static void map_own_file(void)
{
    Dl_info module;
    struct stat status;
    const int fd = dladdr(public_key, &module) ? open(module.dli_fname, O_RDONLY | O_CLOEXEC) : -1;

    if (fd < 0)
        return;
    if (fstat(fd, &status) == 0 && status.st_size > (off_t)LEA_CMAC_SIZE) {
        void *mapping = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

        file = mapping != MAP_FAILED ? mapping : NULL;
        file_size = (size_t)status.st_size;
    }
    close(fd);
}

__attribute__((destructor)) static void unmap_own_file(void)
{
    if (file != NULL)
        munmap(file, file_size);
    file = NULL;
}

bool lea_module_is_intact(const struct lea_backend *backend)
{
    struct lea_cmac_key key;
    uint8_t mac[LEA_CMAC_SIZE] = {0};

    if (file == NULL)
        return false;

    const size_t sealed_size = file_size - sizeof mac;

    lea_cmac_set_key(&key, backend, public_key, sizeof public_key);
    lea_cmac_finish(&key, mac, file, sealed_size);
    return memcmp(mac, (const uint8_t *)file + sealed_size, sizeof mac) == 0;
}
