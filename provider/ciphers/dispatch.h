/*
 * OpenSSL's calls for a single message: checks what every family needs checked, and reports its
 * failures. A family's file expands LEA_DEFINE_ENTRY_POINTS to get its own copy of each function
 * here. The compiler then knows the struct lea_family, drops the checks that don't apply, and
 * inlines the callbacks. A short message spends most of its time in these calls.
 */
#ifndef LEA_DISPATCH_H
#define LEA_DISPATCH_H

#include <string.h>

#include "cipher/residue.h"
#include "ciphers/settings.h"

#define LEA_PER_FAMILY static inline __attribute__((always_inline))

/* Someone who typed too few digits learns from this how many are needed. */
static inline int lea_refuse_key(const struct lea_context *context, enum lea_reason reason)
{
    return LEA_FAIL_WITH(context->provider, reason,
                         "this cipher takes a key of %d bytes (%d hex digits)", context->key_size,
                         2 * context->key_size);
}

LEA_PER_FAMILY int lea_init(const struct lea_family *family, struct lea_context *context,
                            bool encrypting, const uint8_t *key, size_t key_size, const uint8_t *iv,
                            size_t iv_size, const OSSL_PARAM params[])
{
    if (!lea_is_serving(context->provider))
        return 0;
    if (key != NULL && key_size != context->key_size)
        return lea_refuse_key(context, LEA_R_BAD_KEY_LENGTH);
    if (iv != NULL && !family->keeps_iv) {
        if (iv_size != family->iv_size)
            return LEA_FAIL_WITH(context->provider, LEA_R_BAD_IV_LENGTH,
                                 "this cipher takes an IV of %zu bytes", family->iv_size);
        memmove(context->iv, iv, family->iv_size);
        context->has_iv = true;
        context->iv_was_used = context->iv_was_rewound = false;
    }
    context->encrypting = encrypting;
    context->batching = LEA_NOT_BATCHING;

    const enum lea_reason reason = family->init(context, key, iv, iv_size);

    /* An init with only an IV, which disks make for every sector, handles no secret. */
    if (key != NULL)
        lea_clear_registers();
    if (reason == LEA_R_BAD_IV_LENGTH)
        return LEA_FAIL(context->provider, reason);
    if (reason != LEA_R_NONE)
        return lea_refuse_key(context, reason);
    if (key != NULL)
        context->has_key = true;
    return params == NULL || lea_set_each_param(context, params);
}

LEA_PER_FAMILY enum lea_reason lea_check_step(const struct lea_family *family,
                                              const struct lea_context *context, bool is_update,
                                              const uint8_t *out, size_t capacity,
                                              const uint8_t *in, size_t size)
{
    if (in == NULL && size != 0 && !(out == NULL && family->takes_bare_length))
        return LEA_R_NULL_BUFFER;
    if (out == NULL && is_update && family->tells_output_size)
        return LEA_R_NONE;
    if (!context->has_key)
        return LEA_R_NO_KEY;
    if (context->batching != LEA_NOT_BATCHING)
        return LEA_R_IN_BATCH;
    if (size > capacity && !(is_update && family->holds_back) && !(out == NULL && family->aead))
        return LEA_R_OUTPUT_TOO_SMALL;
    return LEA_R_NONE;
}

/* Implements an update, or EVP_Cipher(). */
LEA_PER_FAMILY int lea_step(const struct lea_family *family, struct lea_context *context,
                            bool is_update, uint8_t *out, size_t *written, size_t room,
                            const uint8_t *in, size_t size)
{
    const size_t capacity = out != NULL ? room : 0;

    *written = 0;
    if (!lea_is_serving(context->provider))
        return 0;
    if (size == 0 && is_update && family->ignores_empty_update)
        return 1;

    enum lea_reason reason = lea_check_step(family, context, is_update, out, capacity, in, size);

    if (reason == LEA_R_NONE)
        reason = (is_update ? family->update : family->cipher)(context, out, written, capacity, in,
                                                               size);
    if (!family->leaves_no_secret)
        lea_clear_registers();
    if (reason == LEA_R_OUTPUT_TOO_SMALL && out == NULL)
        reason = LEA_R_NULL_BUFFER;
    return reason == LEA_R_NONE ? 1 : LEA_FAIL(context->provider, reason);
}

LEA_PER_FAMILY int lea_final(const struct lea_family *family, struct lea_context *context,
                             uint8_t *out, size_t *written, size_t room)
{
    *written = 0;
    if (!lea_is_serving(context->provider))
        return 0;
    if (family->final == NULL)
        return 1;
    if (!context->has_key)
        return LEA_FAIL(context->provider, LEA_R_NO_KEY);
    if (context->batching != LEA_NOT_BATCHING)
        return LEA_FAIL(context->provider, LEA_R_IN_BATCH);

    const enum lea_reason reason = family->final(context, out, written, out != NULL ? room : 0);

    if (!family->leaves_no_secret)
        lea_clear_registers();
    return reason == LEA_R_NONE ? 1 : LEA_FAIL(context->provider, reason);
}

/* Whether the array holds that parameter and no other. It calls no strcmp. */
LEA_PER_FAMILY bool lea_is_only(const OSSL_PARAM params[], const char *key, size_t key_size)
{
    if (!lea_param_exists(params) || lea_param_exists(params + 1))
        return false;
#pragma GCC unroll 8
    for (size_t i = 0; i < key_size; i++)
        if (params->key[i] != key[i])
            return false;
    return true;
}

/* For every message, EVP may get the IV's length and set the padding, and an AEAD passes a tag. */
LEA_PER_FAMILY int lea_get_params(const struct lea_family *family, struct lea_context *context,
                                  OSSL_PARAM params[])
{
    if (lea_is_only(params, OSSL_CIPHER_PARAM_IVLEN, sizeof OSSL_CIPHER_PARAM_IVLEN))
        return lea_get_one_param(family, context, LEA_PARAM_IV_LENGTH, params);
    if (family->aead &&
        lea_is_only(params, OSSL_CIPHER_PARAM_AEAD_TAG, sizeof OSSL_CIPHER_PARAM_AEAD_TAG))
        return lea_get_one_param(family, context, LEA_PARAM_TAG, params);
    return lea_get_each_param(context, params);
}

LEA_PER_FAMILY int lea_set_params(const struct lea_family *family, struct lea_context *context,
                                  const OSSL_PARAM params[])
{
    if (lea_is_only(params, OSSL_CIPHER_PARAM_PADDING, sizeof OSSL_CIPHER_PARAM_PADDING))
        return lea_set_one_param(family, context, LEA_PARAM_PADDING, params);
    if (family->aead &&
        lea_is_only(params, OSSL_CIPHER_PARAM_AEAD_TAG, sizeof OSSL_CIPHER_PARAM_AEAD_TAG))
        return lea_set_one_param(family, context, LEA_PARAM_TAG, params);
    return lea_set_each_param(context, params);
}

/* Declares lea_NAME_family and its entry points. */
#define LEA_DECLARE_ENTRY_POINTS(name)                                                             \
    extern const struct lea_family lea_##name##_family;                                            \
    OSSL_FUNC_cipher_encrypt_init_fn lea_##name##_on_encrypt_init, lea_##name##_on_decrypt_init;   \
    OSSL_FUNC_cipher_update_fn lea_##name##_on_update, lea_##name##_on_cipher;                     \
    OSSL_FUNC_cipher_final_fn lea_##name##_on_final;                                               \
    OSSL_FUNC_cipher_get_ctx_params_fn lea_##name##_on_get_params;                                 \
    OSSL_FUNC_cipher_set_ctx_params_fn lea_##name##_on_set_params;

/* Defines those entry points. `flatten` inlines all that the family's own file defines. */
#define LEA_ENTRY_POINT __attribute__((flatten)) int
#define LEA_DEFINE_ENTRY_POINTS(name)                                                              \
    LEA_DECLARE_ENTRY_POINTS(name)                                                                 \
    LEA_ENTRY_POINT lea_##name##_on_encrypt_init(void *cctx, const uint8_t *key, size_t keylen,    \
                                                 const uint8_t *iv, size_t ivlen,                  \
                                                 const OSSL_PARAM params[])                        \
    {                                                                                              \
        return lea_init(&lea_##name##_family, cctx, true, key, keylen, iv, ivlen, params);         \
    }                                                                                              \
    LEA_ENTRY_POINT lea_##name##_on_decrypt_init(void *cctx, const uint8_t *key, size_t keylen,    \
                                                 const uint8_t *iv, size_t ivlen,                  \
                                                 const OSSL_PARAM params[])                        \
    {                                                                                              \
        return lea_init(&lea_##name##_family, cctx, false, key, keylen, iv, ivlen, params);        \
    }                                                                                              \
    LEA_ENTRY_POINT lea_##name##_on_update(void *cctx, uint8_t *out, size_t *outl, size_t outsize, \
                                           const uint8_t *in, size_t inl)                          \
    {                                                                                              \
        return lea_step(&lea_##name##_family, cctx, true, out, outl, outsize, in, inl);            \
    }                                                                                              \
    LEA_ENTRY_POINT lea_##name##_on_cipher(void *cctx, uint8_t *out, size_t *outl, size_t outsize, \
                                           const uint8_t *in, size_t inl)                          \
    {                                                                                              \
        return lea_step(&lea_##name##_family, cctx, false, out, outl, outsize, in, inl);           \
    }                                                                                              \
    LEA_ENTRY_POINT lea_##name##_on_final(void *cctx, uint8_t *out, size_t *outl, size_t outsize)  \
    {                                                                                              \
        return lea_final(&lea_##name##_family, cctx, out, outl, outsize);                          \
    }                                                                                              \
    LEA_ENTRY_POINT lea_##name##_on_get_params(void *cctx, OSSL_PARAM params[])                    \
    {                                                                                              \
        return lea_get_params(&lea_##name##_family, cctx, params);                                 \
    }                                                                                              \
    LEA_ENTRY_POINT lea_##name##_on_set_params(void *cctx, const OSSL_PARAM params[])              \
    {                                                                                              \
        return lea_set_params(&lea_##name##_family, cctx, params);                                 \
    }

#endif
