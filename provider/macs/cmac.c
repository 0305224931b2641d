#include "macs/cmac.h"

#include <openssl/core_names.h>
#include <string.h>

#include "base/memory.h"
#include "base/param_access.h"
#include "cipher/constant_time.h"
#include "cipher/residue.h"
#include "modes/cmac.h"

struct cmac_context {
    struct lea_cmac_key key;
    struct lea_cmac message;
    const struct lea_provider *provider;
    enum lea_reason refusal; /* why an update or a final must fail now, or LEA_R_NONE */
    uint8_t misalignment;
};

static void *cmac_new(void *provider)
{
    uint8_t misalignment = 0;
    struct cmac_context *self = lea_allocate_context(provider, sizeof *self, &misalignment);

    if (self == NULL)
        return NULL;
    memset(self, 0, sizeof *self);
    self->provider = provider;
    self->refusal = LEA_R_NO_KEY;
    self->misalignment = misalignment;
    return self;
}

static void *cmac_duplicate(void *context)
{
    const struct cmac_context *original = context;
    uint8_t misalignment = 0;
    struct cmac_context *copy =
        lea_allocate_context(original->provider, sizeof *copy, &misalignment);

    if (copy != NULL) {
        lea_copy_secret(copy, original, sizeof *copy);
        copy->misalignment = misalignment;
    }
    return copy;
}

static void cmac_free(void *context)
{
    struct cmac_context *self = context;

    if (self != NULL)
        lea_release_context(self->provider, self, sizeof *self, self->misalignment);
}

static void begin_message(struct cmac_context *self)
{
    memset(&self->message, 0, sizeof self->message);
    self->refusal = LEA_R_NONE;
}

/* After a refusal the context has no key, so that the old one can't be used by mistake. */
static int set_key(struct cmac_context *self, const uint8_t *key, size_t size)
{
    self->refusal = LEA_R_NO_KEY;
    if (key == NULL)
        return LEA_FAIL_WITH(self->provider, LEA_R_BAD_PARAMETER, "setting \"key\"");
    if (size != 16 && size != 24 && size != 32)
        return LEA_FAIL_WITH(self->provider, LEA_R_BAD_KEY_LENGTH,
                             "LEA-CMAC takes a key of 16, 24 or 32 bytes");
    lea_cmac_set_key(&self->key, self->provider->backend, key, size);
    begin_message(self);
    return 1;
}

/* The default provider's CMAC takes a `cipher`. To ignore it could give another algorithm's MAC. */
static int set_param(struct cmac_context *self, const OSSL_PARAM *param)
{
    size_t size = 0;

    if (strcmp(param->key, OSSL_MAC_PARAM_KEY) == 0)
        return set_key(self, lea_param_octets(param), param->data_size);
    if (strcmp(param->key, OSSL_MAC_PARAM_CIPHER) == 0 ||
        (strcmp(param->key, OSSL_MAC_PARAM_SIZE) == 0 &&
         !(lea_param_read_number(param, &size) && size == LEA_CMAC_SIZE))) {
        self->refusal = LEA_R_NO_KEY;
        return LEA_FAIL_WITH(self->provider, LEA_R_BAD_PARAMETER,
                             "LEA-CMAC has 16 bytes, and its key chooses the cipher: remove \"%s\"",
                             param->key);
    }
    return 1;
}

static int cmac_set_params(void *context, const OSSL_PARAM params[])
{
    struct cmac_context *self = context;

    if (!lea_is_serving(self->provider))
        return 0;
    for (const OSSL_PARAM *param = params; lea_param_exists(param); param++)
        if (!set_param(self, param))
            return 0;
    return 1;
}

/* Without a key, this begins another message under the last one. */
static int cmac_init(void *context, const unsigned char *key, size_t size,
                     const OSSL_PARAM params[])
{
    struct cmac_context *self = context;

    if (!cmac_set_params(self, params))
        return 0;
    if (key != NULL)
        return set_key(self, key, size);
    if (self->refusal == LEA_R_NO_KEY)
        return LEA_FAIL(self->provider, LEA_R_NO_KEY);
    begin_message(self);
    return 1;
}

static bool is_ready(const struct cmac_context *self)
{
    return lea_is_serving(self->provider) &&
           (self->refusal == LEA_R_NONE || LEA_FAIL(self->provider, self->refusal));
}

static int cmac_update(void *context, const unsigned char *in, size_t size)
{
    struct cmac_context *self = context;

    if (!is_ready(self))
        return 0;
    if (in == NULL && size != 0) {
        self->refusal = LEA_R_NULL_BUFFER; /* a final would leave this piece out */
        return LEA_FAIL(self->provider, self->refusal);
    }
    lea_cmac_update(&self->message, &self->key, in, size);
    lea_clear_registers();
    return 1;
}

static int cmac_final(void *context, unsigned char *out, size_t *written, size_t capacity)
{
    struct cmac_context *self = context;
    struct lea_cmac *message = &self->message;

    *written = 0;
    if (!is_ready(self))
        return 0;
    if (out == NULL || capacity < LEA_CMAC_SIZE)
        return LEA_FAIL(self->provider, out == NULL ? LEA_R_NULL_BUFFER : LEA_R_OUTPUT_TOO_SMALL);
    lea_cmac_finish(&self->key, message->chain, message->held, message->held_size);
    /* A word at a time, as the kernel stored it: a wider load would have to wait. */
    for (size_t at = 0; at < LEA_CMAC_SIZE; at += sizeof(uint32_t))
        lea_store_le32(out + at, lea_opaque(lea_load_le32(message->chain + at)));
    lea_clear_registers();
    self->refusal = LEA_R_STREAM_ENDED;
    *written = LEA_CMAC_SIZE;
    return 1;
}

/* Both sizes are 16 bytes. */
static int cmac_get_params(void *context, OSSL_PARAM params[])
{
    const struct cmac_context *self = context;

    for (OSSL_PARAM *param = params; lea_param_exists(param); param++)
        if ((strcmp(param->key, OSSL_MAC_PARAM_SIZE) == 0 ||
             strcmp(param->key, OSSL_MAC_PARAM_BLOCK_SIZE) == 0) &&
            !lea_param_write_number(param, LEA_CMAC_SIZE))
            return LEA_FAIL_WITH(self->provider, LEA_R_BAD_PARAMETER, "getting \"%s\"", param->key);
    return 1;
}

static const OSSL_PARAM *cmac_gettable(void *context, void *provider)
{
    static const OSSL_PARAM gettable[] = {
        LEA_DESCRIBE_SIZE(OSSL_MAC_PARAM_SIZE),
        LEA_DESCRIBE_SIZE(OSSL_MAC_PARAM_BLOCK_SIZE),
        OSSL_PARAM_END,
    };

    (void)context, (void)provider;
    return gettable;
}

static const OSSL_PARAM *cmac_settable(void *context, void *provider)
{
    static const OSSL_PARAM settable[] = {LEA_DESCRIBE_OCTETS(OSSL_MAC_PARAM_KEY), OSSL_PARAM_END};

    (void)context, (void)provider;
    return settable;
}

const OSSL_DISPATCH lea_cmac_functions[] = {
    LEA_DISPATCH(MAC_NEWCTX, cmac_new),
    LEA_DISPATCH(MAC_DUPCTX, cmac_duplicate),
    LEA_DISPATCH(MAC_FREECTX, cmac_free),
    LEA_DISPATCH(MAC_INIT, cmac_init),
    LEA_DISPATCH(MAC_UPDATE, cmac_update),
    LEA_DISPATCH(MAC_FINAL, cmac_final),
    LEA_DISPATCH(MAC_GET_CTX_PARAMS, cmac_get_params),
    LEA_DISPATCH(MAC_SET_CTX_PARAMS, cmac_set_params),
    LEA_DISPATCH(MAC_GETTABLE_CTX_PARAMS, cmac_gettable),
    LEA_DISPATCH(MAC_SETTABLE_CTX_PARAMS, cmac_settable),
    {0, NULL},
};
