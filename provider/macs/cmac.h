/* LEA-CMAC, an EVP_MAC. The length of its key chooses LEA-128, LEA-192 or LEA-256. */
#ifndef LEA_MACS_CMAC_H
#define LEA_MACS_CMAC_H

#include <openssl/core.h>

extern const OSSL_DISPATCH lea_cmac_functions[];

#endif
