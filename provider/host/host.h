/*
 * What the host layer adds to the provider: the functions that OSSL_provider_init calls.
 * docs/openssl-command.md and docs/legacy-names.md explain them to users.
 */
#ifndef LEA_HOST_H
#define LEA_HOST_H

#include "base/instance.h"

/*
 * Returns whether this process is `openssl enc`. That command refuses XTS ciphers, and splits its
 * input into pieces of a size that it chooses. So in `enc`, LEA-n-XTS names the stream cipher.
 */
bool lea_host_is_openssl_enc(void);

/*
 * Loads the default provider if OpenSSL would have loaded it without the `-provider lea` option.
 * Does nothing if that is uncertain. The option switches off the automatic load, and without the
 * default provider `enc` has no PBKDF2 and `speed` has no random bytes.
 *
 * Call this from OSSL_provider_init(), with that function's arguments. The error queue is left
 * unchanged.
 */
void lea_host_keep_default_provider(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *upcalls);

/*
 * Makes `provider` withhold its ciphers and queue the reason, if this process is `openssl enc` with
 * a fatal mistake on its command line. `enc` looks up its cipher before it opens its output, so it
 * fails before it changes any file. A command that writes a key with WRAP-PAD is stopped in the
 * same way. Other providers' ciphers are not affected.
 */
void lea_host_guard_enc(struct lea_provider *provider);

/*
 * Adds the ciphers to libcrypto's table of names, if the config file or the `openssl` program needs
 * them there. This happens either now or at the first fetch. Call this last in
 * OSSL_provider_init(), with that function's `in` as `upcalls`. The error queue is left unchanged.
 */
void lea_host_offer_legacy_names(struct lea_provider *provider, const OSSL_DISPATCH *upcalls);

#endif
