/*
 * Macros that turn a list of modes into a table of ciphers. The including file defines MODES, as
 * algorithms.c does, and then expands MODES(DECLARE_FAMILY, ) and CIPHERS(DEFINE_FUNCTIONS).
 */
#ifndef LEA_CIPHER_TABLE_H
#define LEA_CIPHER_TABLE_H

#include "ciphers/context.h"
#include "ciphers/dispatch.h"
#include "ciphers/pipeline.h"
#include "lea/names.h"

/* What follows a cipher's own name, which must stay first. */
#define NO_ALIASES(bits) ""
#define CBC_ALIASES(bits) ":LEA" #bits ":" LEA_OID_##bits##_CBC
#define GCM_ALIASES(bits) ":" LEA_OID_##bits##_GCM

/* What follows the functions that every cipher has. */
#define NO_PIPELINE()
#define PIPELINE()                                                                                 \
    LEA_DISPATCH(CIPHER_PIPELINE_ENCRYPT_INIT, lea_pipeline_encrypt_init),                         \
        LEA_DISPATCH(CIPHER_PIPELINE_DECRYPT_INIT, lea_pipeline_decrypt_init),                     \
        LEA_DISPATCH(CIPHER_PIPELINE_UPDATE, lea_pipeline_update),                                 \
        LEA_DISPATCH(CIPHER_PIPELINE_FINAL, lea_pipeline_final),

#define DECLARE_FAMILY(ROW, mode, family, family_for_enc, ALIASES, MORE_CALLS)                     \
    LEA_DECLARE_ENTRY_POINTS(family)

#define CIPHERS(ROW) MODES(KEY_SIZES, ROW)

/* A cipher for each size of one LEA key, in bits. */
#define KEY_SIZES(ROW, mode, family, family_for_enc, ALIASES, MORE_CALLS)                          \
    ROW("LEA-128-" mode ALIASES(128), 128, family, family_for_enc, MORE_CALLS)                     \
    ROW("LEA-192-" mode ALIASES(192), 192, family, family_for_enc, MORE_CALLS)                     \
    ROW("LEA-256-" mode ALIASES(256), 256, family, family_for_enc, MORE_CALLS)

/* OpenSSL calls four functions without a context, so each cipher needs its own of those. */
#define DEFINE_FUNCTIONS(name, bits, family, family_for_enc, MORE_CALLS)                           \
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
        LEA_DISPATCH(CIPHER_ENCRYPT_INIT, lea_##family##_on_encrypt_init),                         \
        LEA_DISPATCH(CIPHER_DECRYPT_INIT, lea_##family##_on_decrypt_init),                         \
        LEA_DISPATCH(CIPHER_UPDATE, lea_##family##_on_update),                                     \
        LEA_DISPATCH(CIPHER_FINAL, lea_##family##_on_final),                                       \
        LEA_DISPATCH(CIPHER_CIPHER, lea_##family##_on_cipher),                                     \
        LEA_DISPATCH(CIPHER_GETTABLE_PARAMS, lea_cipher_gettable_params),                          \
        LEA_DISPATCH(CIPHER_GET_CTX_PARAMS, lea_##family##_on_get_params),                         \
        LEA_DISPATCH(CIPHER_SET_CTX_PARAMS, lea_##family##_on_set_params),                         \
        MORE_CALLS(){0, NULL},                                                                     \
    };

#endif
