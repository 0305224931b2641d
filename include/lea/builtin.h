/*
 * The provider linked into a program, in place of the module. Register it with each library
 * context before that context loads it:
 *
 *     OSSL_PROVIDER_add_builtin(libctx, LEA_PROVIDER_NAME, lea_provider_init);
 */
#ifndef LEA_BUILTIN_H
#define LEA_BUILTIN_H

#include <openssl/core.h>

#include "names.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * The entry point of the static provider. Unlike lea.so, the static provider never looks at the
 * program's name or command line.
 */
OSSL_provider_init_fn lea_provider_init;

#ifdef __cplusplus
}
#endif

#endif
