/*
 * Two accommodations for the `openssl` program. No other program sees either of them.
 * docs/openssl-command.md explains them to users.
 */
#ifndef LEA_DEFAULT_PROVIDER_H
#define LEA_DEFAULT_PROVIDER_H

#include <openssl/core.h>
#include <stdbool.h>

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

#endif
