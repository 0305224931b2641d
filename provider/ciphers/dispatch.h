/* The functions that OpenSSL calls, for a cipher of any family. */
#ifndef LEA_DISPATCH_H
#define LEA_DISPATCH_H

#include "ciphers/family.h"

OSSL_FUNC_cipher_encrypt_init_fn lea_cipher_encrypt_init;
OSSL_FUNC_cipher_decrypt_init_fn lea_cipher_decrypt_init;
OSSL_FUNC_cipher_update_fn lea_cipher_update;
OSSL_FUNC_cipher_final_fn lea_cipher_final;
OSSL_FUNC_cipher_cipher_fn lea_cipher_cipher;

#endif
