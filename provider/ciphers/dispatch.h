/* The functions that OpenSSL calls, for a cipher of any family. */
#ifndef LEA_DISPATCH_H
#define LEA_DISPATCH_H

#include "ciphers/family.h"

OSSL_FUNC_cipher_encrypt_init_fn lea_cipher_encrypt_init;
OSSL_FUNC_cipher_decrypt_init_fn lea_cipher_decrypt_init;
OSSL_FUNC_cipher_update_fn lea_cipher_update;
OSSL_FUNC_cipher_final_fn lea_cipher_final;
OSSL_FUNC_cipher_cipher_fn lea_cipher_cipher;

OSSL_FUNC_cipher_get_ctx_params_fn lea_cipher_get_ctx_params;
OSSL_FUNC_cipher_set_ctx_params_fn lea_cipher_set_ctx_params;
OSSL_FUNC_cipher_gettable_params_fn lea_cipher_gettable_params;

/* The constants of a cipher. OpenSSL asks without naming a provider, so no error can be queued. */
int lea_cipher_get_params(const struct lea_family *family, size_t key_bits, OSSL_PARAM params[]);

#endif
