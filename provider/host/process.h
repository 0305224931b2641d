/* The two questions about the process that the static provider asks too. */
#ifndef LEA_HOST_PROCESS_H
#define LEA_HOST_PROCESS_H

#include "base/instance.h"

/* As getenv, but always NULL in a set-uid program, whose environment belongs to someone else. */
const char *lea_trusted_getenv(const char *name);

/* Returns whether the default provider is already active in the library context that loads us. */
bool lea_host_has_default_provider(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *upcalls);

#endif
