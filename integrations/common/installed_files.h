/*
 * Finds the project's other files, without storing a build path in any binary.
 *
 * In the build folder, the files are beside the calling program or library. Once installed, the
 * preload is at a fixed path relative to the programs. The provider and the filter are where
 * OpenSSL and nbdkit look for a name without a path.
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
