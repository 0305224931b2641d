/* The start-up that lea.so, the static provider and lea-approved.so share. */
#ifndef LEA_PROVIDER_H
#define LEA_PROVIDER_H

#include "base/instance.h"

/*
 * Does the work of OSSL_provider_init for `edition`: allocates the instance, chooses the kernels
 * and runs the self-tests. It succeeds even if a test fails, so that the provider can say why.
 */
int lea_provider_start(const struct lea_edition *edition, const OSSL_CORE_HANDLE *handle,
                       const OSSL_DISPATCH *in, const OSSL_DISPATCH **out, void **provctx);

#endif
