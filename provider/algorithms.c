#include "algorithms.h"

#include "cipher.h"
#include "lea/names.h"

/* The name, the bits in one LEA key, the family, and the family that `openssl enc` gets. */
#define CIPHERS(ROW)                                                                               \
    ROW("LEA-128-ECB", 128, ecb, ecb)                                                              \
    ROW("LEA-192-ECB", 192, ecb, ecb)                                                              \
    ROW("LEA-256-ECB", 256, ecb, ecb)                                                              \
    ROW("LEA-128-CBC", 128, cbc, cbc)                                                              \
    ROW("LEA-192-CBC", 192, cbc, cbc)                                                              \
    ROW("LEA-256-CBC", 256, cbc, cbc)                                                              \
    ROW("LEA-128-CTR", 128, ctr, ctr)                                                              \
    ROW("LEA-192-CTR", 192, ctr, ctr)                                                              \
    ROW("LEA-256-CTR", 256, ctr, ctr)                                                              \
    ROW("LEA-128-XTS", 128, xts, xts_stream)                                                       \
    ROW("LEA-192-XTS", 192, xts, xts_stream)                                                       \
    ROW("LEA-256-XTS", 256, xts, xts_stream)                                                       \
    ROW("LEA-128-XTS-STREAM", 128, xts_stream, xts_stream)                                         \
    ROW("LEA-192-XTS-STREAM", 192, xts_stream, xts_stream)                                         \
    ROW("LEA-256-XTS-STREAM", 256, xts_stream, xts_stream)                                         \
    ROW("LEA-128-GCM", 128, gcm, gcm)                                                              \
    ROW("LEA-192-GCM", 192, gcm, gcm)                                                              \
    ROW("LEA-256-GCM", 256, gcm, gcm)

/* OpenSSL calls four functions without a context, so each cipher needs its own of those. */
#define DEFINE_FUNCTIONS(name, bits, family, family_for_enc)                                       \
    static void *family##_##bits##_new(void *provider)                                             \
    {                                                                                              \
        return lea_context_new(provider, &lea_##family##_family, bits);                            \
    }                                                                                              \
    static int family##_##bits##_get_params(OSSL_PARAM params[])                                   \
    {                                                                                              \
        return lea_cipher_get_params(&lea_##family##_family, bits, params);                        \
    }                                                                                              \
    static const OSSL_PARAM *family##_##bits##_gettable(void *context, void *provider)             \
    {                                                                                              \
        (void)context, (void)provider;                                                             \
        return lea_##family##_family.gettable;                                                     \
    }                                                                                              \
    static const OSSL_PARAM *family##_##bits##_settable(void *context, void *provider)             \
    {                                                                                              \
        (void)context, (void)provider;                                                             \
        return lea_##family##_family.settable;                                                     \
    }                                                                                              \
    static const OSSL_DISPATCH family##_##bits##_functions[] = {                                   \
        LEA_DISPATCH(CIPHER_NEWCTX, family##_##bits##_new),                                        \
        LEA_DISPATCH(CIPHER_GET_PARAMS, family##_##bits##_get_params),                             \
        LEA_DISPATCH(CIPHER_GETTABLE_CTX_PARAMS, family##_##bits##_gettable),                      \
        LEA_DISPATCH(CIPHER_SETTABLE_CTX_PARAMS, family##_##bits##_settable),                      \
        LEA_DISPATCH(CIPHER_DUPCTX, lea_context_duplicate),                                        \
        LEA_DISPATCH(CIPHER_FREECTX, lea_context_free),                                            \
        LEA_DISPATCH(CIPHER_ENCRYPT_INIT, lea_cipher_encrypt_init),                                \
        LEA_DISPATCH(CIPHER_DECRYPT_INIT, lea_cipher_decrypt_init),                                \
        LEA_DISPATCH(CIPHER_UPDATE, lea_cipher_update),                                            \
        LEA_DISPATCH(CIPHER_FINAL, lea_cipher_final),                                              \
        LEA_DISPATCH(CIPHER_CIPHER, lea_cipher_cipher),                                            \
        LEA_DISPATCH(CIPHER_GETTABLE_PARAMS, lea_cipher_gettable_params),                          \
        LEA_DISPATCH(CIPHER_GET_CTX_PARAMS, lea_cipher_get_ctx_params),                            \
        LEA_DISPATCH(CIPHER_SET_CTX_PARAMS, lea_cipher_set_ctx_params),                            \
        {0, NULL},                                                                                 \
    };

#define ALGORITHM(name, bits, family, family_for_enc)                                              \
    {name, LEA_PROVIDER_PROPERTY, family##_##bits##_functions, NULL},
#define ALGORITHM_FOR_ENC(name, bits, family, family_for_enc)                                      \
    ALGORITHM(name, bits, family_for_enc, family_for_enc)

CIPHERS(DEFINE_FUNCTIONS)

const OSSL_ALGORITHM lea_ciphers[] = {CIPHERS(ALGORITHM){NULL, NULL, NULL, NULL}};
const OSSL_ALGORITHM lea_ciphers_for_enc[] = {CIPHERS(ALGORITHM_FOR_ENC){NULL, NULL, NULL, NULL}};
