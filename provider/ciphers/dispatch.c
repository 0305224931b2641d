/* Init, update and final: checks what every family needs checked, and reports its failures. */
#include "ciphers/context.h"

#include <string.h>

#include "base/errors.h"
#include "cipher/residue.h"
#include "ciphers/settings.h"

/* Someone who typed too few digits learns from this how many are needed. */
static int refuse_key(const struct lea_context *context, enum lea_reason reason)
{
    return LEA_FAIL_WITH(context->provider, reason,
                         "this cipher takes a key of %d bytes (%d hex digits)", context->key_size,
                         2 * context->key_size);
}

static int init(struct lea_context *context, bool encrypting, const uint8_t *key, size_t key_size,
                const uint8_t *iv, size_t iv_size, const OSSL_PARAM params[])
{
    const struct lea_family *family = context->family;

    if (!lea_is_serving(context->provider))
        return 0;
    if (key != NULL && key_size != context->key_size)
        return refuse_key(context, LEA_R_BAD_KEY_LENGTH);
    if (iv != NULL && !family->keeps_iv) {
        if (iv_size != family->iv_size)
            return LEA_FAIL_WITH(context->provider, LEA_R_BAD_IV_LENGTH,
                                 "this cipher takes an IV of %zu bytes", family->iv_size);
        /* A constant size spares the usual IV a call. */
        if (iv_size == sizeof context->iv)
            memmove(context->iv, iv, sizeof context->iv);
        else
            memmove(context->iv, iv, iv_size);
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
        return refuse_key(context, reason);
    if (key != NULL)
        context->has_key = true;
    return params == NULL || lea_cipher_set_ctx_params(context, params);
}

int lea_cipher_encrypt_init(void *cctx, const unsigned char *key, size_t keylen,
                            const unsigned char *iv, size_t ivlen, const OSSL_PARAM params[])
{
    return init(cctx, true, key, keylen, iv, ivlen, params);
}

int lea_cipher_decrypt_init(void *cctx, const unsigned char *key, size_t keylen,
                            const unsigned char *iv, size_t ivlen, const OSSL_PARAM params[])
{
    return init(cctx, false, key, keylen, iv, ivlen, params);
}

static enum lea_reason check_step(const struct lea_context *context, bool is_update,
                                  const uint8_t *out, size_t capacity, const uint8_t *in,
                                  size_t size)
{
    const struct lea_family *family = context->family;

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

static inline int run_step(struct lea_context *context, bool is_update, uint8_t *out,
                           size_t *written, size_t room, const uint8_t *in, size_t size)
{
    const struct lea_family *family = context->family;
    const size_t capacity = out != NULL ? room : 0;

    *written = 0;
    if (!lea_is_serving(context->provider))
        return 0;
    if (size == 0 && is_update && family->ignores_empty_update)
        return 1;

    enum lea_reason reason = check_step(context, is_update, out, capacity, in, size);

    if (reason == LEA_R_NONE)
        reason = (is_update ? family->update : family->cipher)(context, out, written, capacity, in,
                                                               size);
    lea_clear_registers();
    if (reason == LEA_R_OUTPUT_TOO_SMALL && out == NULL)
        reason = LEA_R_NULL_BUFFER;
    return reason == LEA_R_NONE ? 1 : LEA_FAIL(context->provider, reason);
}

int lea_cipher_update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                      const unsigned char *in, size_t inl)
{
    return run_step(cctx, true, out, outl, outsize, in, inl);
}

int lea_cipher_cipher(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                      const unsigned char *in, size_t inl)
{
    return run_step(cctx, false, out, outl, outsize, in, inl);
}

int lea_cipher_final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    struct lea_context *context = cctx;

    *outl = 0;
    if (!lea_is_serving(context->provider))
        return 0;
    if (context->family->final == NULL)
        return 1;
    if (!context->has_key)
        return LEA_FAIL(context->provider, LEA_R_NO_KEY);
    if (context->batching != LEA_NOT_BATCHING)
        return LEA_FAIL(context->provider, LEA_R_IN_BATCH);

    const enum lea_reason reason = context->family->final(context, out, outl, out ? outsize : 0);

    lea_clear_registers();
    return reason == LEA_R_NONE ? 1 : LEA_FAIL(context->provider, reason);
}
