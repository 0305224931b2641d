/* Init, update and final: checks what every family needs checked, and reports its failures. */
#include "ciphers/dispatch.h"

#include <string.h>

#include "cipher/residue.h"
#include "errors.h"

/* Someone who typed too few digits learns from this how many are needed. */
static int refuse_key(const struct lea_context *context, enum lea_status status)
{
    return LEA_FAIL_WITH(context->provider, status,
                         "this cipher takes a key of %zu bytes (%zu hex digits)", context->key_size,
                         2 * context->key_size);
}

static int init(struct lea_context *context, bool encrypting, const uint8_t *key, size_t key_size,
                const uint8_t *iv, size_t iv_size, const OSSL_PARAM params[])
{
    const struct lea_family *family = context->family;

    if (!lea_is_serving(context->provider))
        return 0;
    if (key != NULL && key_size != context->key_size)
        return refuse_key(context, LEA_BAD_KEY_LENGTH);
    if (iv != NULL && !family->aead && family->iv_size != 0) {
        if (iv_size != sizeof context->iv)
            return LEA_FAIL_WITH(context->provider, LEA_BAD_IV_LENGTH,
                                 "this cipher takes an IV of %zu bytes", sizeof context->iv);
        memmove(context->iv, iv, sizeof context->iv);
        context->has_iv = true;
    }
    context->encrypting = encrypting;

    const enum lea_status status = family->init(context, key, iv, iv_size);

    /* An init with only an IV, which disks make for every sector, handles no secret. */
    if (key != NULL)
        lea_clear_registers();
    if (status == LEA_XTS_ZERO_HALF)
        return refuse_key(context, status);
    if (status != LEA_OK)
        return LEA_FAIL(context->provider, status);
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

static int run_step(struct lea_context *context, lea_update_step *step, uint8_t *out,
                    size_t *written, size_t capacity, const uint8_t *in, size_t size)
{
    enum lea_status status = LEA_NULL_BUFFER;

    *written = 0;
    if (!lea_is_serving(context->provider))
        return 0;
    if (in != NULL || size == 0 || (out == NULL && context->family->takes_bare_length))
        status = step(context, out, written, out != NULL ? capacity : 0, in, size);
    lea_clear_registers();
    if (status == LEA_OUTPUT_TOO_SMALL && out == NULL)
        status = LEA_NULL_BUFFER;
    return status == LEA_OK ? 1 : LEA_FAIL(context->provider, status);
}

int lea_cipher_update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                      const unsigned char *in, size_t inl)
{
    struct lea_context *context = cctx;

    return run_step(context, context->family->update, out, outl, outsize, in, inl);
}

int lea_cipher_cipher(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                      const unsigned char *in, size_t inl)
{
    struct lea_context *context = cctx;

    return run_step(context, context->family->cipher, out, outl, outsize, in, inl);
}

int lea_cipher_final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    struct lea_context *context = cctx;

    *outl = 0;
    if (!lea_is_serving(context->provider))
        return 0;

    const enum lea_status status = context->family->final(context, out, outl, out ? outsize : 0);

    lea_clear_registers();
    return status == LEA_OK ? 1 : LEA_FAIL(context->provider, status);
}

enum lea_status lea_empty_final(struct lea_context *context, uint8_t *out, size_t *written,
                                size_t capacity)
{
    (void)context, (void)out, (void)capacity;
    return lea_count_output(LEA_OK, written, 0);
}

enum lea_status lea_empty_final_with_key(struct lea_context *context, uint8_t *out, size_t *written,
                                         size_t capacity)
{
    return context->has_key ? lea_empty_final(context, out, written, capacity) : LEA_NO_KEY;
}
