/*
 * Questions about the process that loaded us. Both lea.so and the statically linked provider ask
 * them.
 */
#ifndef LEA_HOST_PROCESS_H
#define LEA_HOST_PROCESS_H

#include "base/instance.h"

/* Returns whether the default provider is already active in the library context that loads us. */
bool lea_host_has_default_provider(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *upcalls);

#endif
