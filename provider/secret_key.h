/* Key management for EVP_SKEY. libcrypto gives a cipher only the keys of its own provider. */
#ifndef LEA_SECRET_KEY_H
#define LEA_SECRET_KEY_H

#include <openssl/core_dispatch.h>
#include <stdbool.h>

#ifndef OSSL_OP_SKEYMGMT /* before OpenSSL 3.5, which never asks for it */
#define OSSL_OP_SKEYMGMT 15
#endif

/* The table for that operation. Call it while the provider loads, with the core's upcalls. */
const OSSL_ALGORITHM *lea_choose_key_managers(bool follows_default_provider);

#endif
