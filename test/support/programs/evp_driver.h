/* What evp_driver.c shares with its commands for batches, in evp_batches.c. */
#ifndef LEA_TEST_EVP_DRIVER_H
#define LEA_TEST_EVP_DRIVER_H

#include "libcrypto.h"
#include "protocol.h"

struct reply {
    int status;
    long long length;
    struct buffer data;
};

struct transfer {
    struct buffer in;
    struct buffer out;
};

struct transfer read_transfer(void);

/* ROUTE: a SLOT, or -1 for the context of the latest direct-init. That one is NULL below. */
EVP_CIPHER_CTX *read_route(void);
int set_params_of(EVP_CIPHER_CTX *context, const OSSL_PARAM *params);
int get_params_of(EVP_CIPHER_CTX *context, OSSL_PARAM *params);

/* The provider's own function for that context, and the context. */
const OSSL_DISPATCH *direct(int function_id);
extern void *direct_context;

struct reply batch_init(void);
struct reply batch_update(void);
struct reply batch_final(void);
struct reply batch_tags(void);

#endif
