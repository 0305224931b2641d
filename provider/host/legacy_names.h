/* Whether and when the ciphers enter libcrypto's table of names. docs/legacy-names.md is for users.
 */
#ifndef LEA_LEGACY_NAMES_H
#define LEA_LEGACY_NAMES_H

#include "instance.h"

/* Call it last in OSSL_provider_init, with that function's `in`. It leaves the error queue as it
 * found it. */
void lea_host_offer_legacy_names(struct lea_provider *provider, const OSSL_DISPATCH *upcalls);

#endif
