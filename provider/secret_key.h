/*
 * Key management for EVP_SKEY. The provider needs its own, because libcrypto passes a key only to
 * ciphers of the provider that manages the key.
 */
#ifndef LEA_SECRET_KEY_H
#define LEA_SECRET_KEY_H

#include <openssl/core_dispatch.h>
#include <stdbool.h>

#ifndef OSSL_OP_SKEYMGMT /* OpenSSL before 3.5 lacks this operation, and never asks for it */
#define OSSL_OP_SKEYMGMT 15
#endif

/*
 * Returns the algorithm table for OSSL_OP_SKEYMGMT. The table offers the generic type of secret key
 * only if the default provider was loaded first. Call this while the provider loads.
 */
const OSSL_ALGORITHM *lea_choose_key_managers(bool follows_default_provider);

#endif
