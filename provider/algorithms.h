/* The ciphers that the provider offers. */
#ifndef LEA_ALGORITHMS_H
#define LEA_ALGORITHMS_H

#include <openssl/core.h>

extern const OSSL_ALGORITHM lea_ciphers[];

/*
 * The table for `openssl enc`. It has the same names as lea_ciphers, but LEA-n-XTS is the XTS
 * stream cipher, because `enc` cannot use ordinary XTS.
 */
extern const OSSL_ALGORITHM lea_ciphers_for_enc[];

#endif
