/* The ciphers that the provider offers. */
#ifndef LEA_ALGORITHMS_H
#define LEA_ALGORITHMS_H

#include <openssl/core.h>

extern const OSSL_ALGORITHM lea_ciphers[];

/* The same names for `openssl enc`, which can drive XTS only as the stream cipher. */
extern const OSSL_ALGORITHM lea_ciphers_for_enc[];

#endif
