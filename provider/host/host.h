/*
 * What the host layer adds to the provider: the functions that OSSL_provider_init calls.
 * docs/openssl-command.md and docs/legacy-names.md explain them to users.
 */
#ifndef LEA_HOST_H
#define LEA_HOST_H

#include "base/instance.h"

/*
 * Whether this process is `openssl enc`. That command refuses XTS ciphers and cuts its input into
 * pieces of its own choosing, so there the name LEA-n-XTS means the stream cipher.
 */
bool lea_host_is_openssl_enc(void);

/*
 * `-provider lea` switches off the automatic load of the default provider, without which `enc` has
 * no PBKDF2 and `speed` no random bytes. This loads it after all, but only where OpenSSL would have
 * loaded it had the option been left out. In any doubt it does nothing.
 *
 * Call it from OSSL_provider_init, with that function's arguments. It leaves the error queue as it
 * found it.
 */
void lea_host_keep_default_provider(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *upcalls);

/*
 * Makes `provider` withhold its ciphers, and queue the reason, if this process is an `openssl enc`
 * with a fatal mistake on its command line. `enc` looks its cipher up before it opens its output,
 * so it fails while every file is still whole.
 * Other providers' ciphers are unaffected. It also stops a key command that is given WRAP-PAD.
 */
void lea_host_guard_enc(struct lea_provider *provider);

/*
 * Enters the ciphers in libcrypto's table of names, now or at the first fetch, if that is wanted.
 * Call it last, with OSSL_provider_init's `in`. It leaves the error queue as it found it.
 */
void lea_host_offer_legacy_names(struct lea_provider *provider, const OSSL_DISPATCH *upcalls);

#endif
