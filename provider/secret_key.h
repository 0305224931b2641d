/*
 * Key management for EVP_SKEY. This provider needs its own key manager, because libcrypto passes a
 * key to a cipher only if the cipher's provider also manages that key.
 */
#ifndef LEA_SECRET_KEY_H
#define LEA_SECRET_KEY_H

#include <openssl/core_dispatch.h>
#include <stdbool.h>

#ifndef OSSL_OP_SKEYMGMT /* OpenSSL before 3.5 lacks this operation, and never asks for it */
#define OSSL_OP_SKEYMGMT 15
#endif

/*
 * Returns the algorithm table for OSSL_OP_SKEYMGMT. The table includes the key type GENERIC-SECRET
 * only if `follows_default_provider` is true, which means that the default provider was loaded
 * before this one. Call this while the provider loads.
 */
const OSSL_ALGORITHM *lea_choose_key_managers(bool follows_default_provider);

#endif
