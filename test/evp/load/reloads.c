/*
 * Usage: reloads COUNT
 *
 * Loads, uses and unloads the provider, which must leave no mapping or descriptor behind. Memory is
 * LeakSanitizer's to check. Last, it prints an error that has outlived the module that raised it.
 */
#define _POSIX_C_SOURCE 200809L

#include <dirent.h>

#include "harness.h"

static bool module_is_mapped(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[4096];
    bool found = false;

    EXPECT(maps != NULL);
    while (fgets(line, sizeof line, maps) != NULL)
        found |= strstr(line, "/lea.so") != NULL;
    fclose(maps);
    return found;
}

static size_t count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;

    EXPECT(folder != NULL);
    while (readdir(folder) != NULL)
        count++;
    closedir(folder);
    return count;
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2);

    const size_t count = strtoul(argv[1], NULL, 10);
    const size_t descriptors = count_descriptors();

    for (size_t round = 0; round < count; round++) {
        struct library library;
        struct message sealed;

        ERR_clear_error();
        EXPECT(open_library(&library) && module_is_mapped());

        const EVP_CIPHER *cipher = library.ciphers[round % library.cipher_count];

        EXPECT(round_trip(cipher, round, &sealed));
        provoke_error(cipher);
        close_library(&library);
        EXPECT(!module_is_mapped());
    }
    EXPECT(count_descriptors() == descriptors);
    ERR_print_errors_fp(stdout);
    return 0;
}
