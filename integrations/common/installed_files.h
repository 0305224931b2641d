/*
 * How a disk tool finds the project's other files, with no path of the build in any binary.
 *
 * In the build folder they lie beside the program or library that calls. Once installed, the
 * preload is at a fixed place relative to the programs, and the provider and the filter are where
 * OpenSSL and nbdkit look for a bare name.
 */
#ifndef LEA_INSTALLED_FILES_H
#define LEA_INSTALLED_FILES_H

#include <stdbool.h>

#define LEA_PRELOAD_FILE "lea-cryptsetup-preload.so"

/*
 * Return the name to give to OSSL_PROVIDER_load() or to nbdkit's --filter: an absolute path, or
 * else "lea". The caller frees the result, which is NULL if memory runs out. A library must call
 * these before its process changes directory, because it may have been loaded by a relative path.
 */
char *lea_provider_name(void);
char *lea_filter_name(void);

/*
 * For programs: puts the preload in LD_PRELOAD. The next program executed loads it, and takes it
 * out of its own environment. Returns false, with errno set, if the preload can't be found.
 */
bool lea_add_preload(void);

#endif
