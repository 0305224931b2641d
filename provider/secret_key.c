/* A key is its bytes. libcrypto exports them again for the cipher's ordinary init. */
#include "secret_key.h"

#include <string.h>

#include "base/errors.h"
#include "base/param_access.h"
#include "cipher/bytes.h"
#include "cipher/residue.h"
#include "lea/names.h"

#ifndef OSSL_FUNC_SKEYMGMT_FREE
#define OSSL_FUNC_SKEYMGMT_FREE 1
#define OSSL_FUNC_SKEYMGMT_IMPORT 2
#define OSSL_FUNC_SKEYMGMT_EXPORT 3
#define OSSL_FUNC_SKEYMGMT_IMP_SETTABLE_PARAMS 6
#define OSSL_SKEYMGMT_SELECT_SECRET_KEY 0x02
#endif

#define RAW_BYTES "raw-bytes"
#define KEY_LENGTH "key-length"

struct secret_key {
    const struct lea_provider *provider;
    size_t size;
    uint8_t bytes[2 * LEA_MAX_KEY_SIZE];
};

static void *import_key(void *instance, int selection, const OSSL_PARAM params[])
{
    const struct lea_provider *provider = instance;
    const OSSL_PARAM *param = params;

    while (lea_param_exists(param) && strcmp(param->key, RAW_BYTES) != 0)
        param++;
    if (!(selection & OSSL_SKEYMGMT_SELECT_SECRET_KEY) || !lea_param_exists(param) ||
        lea_param_octets(param) == NULL) {
        LEA_FAIL_WITH(provider, LEA_R_BAD_PARAMETER, "a key needs \"" RAW_BYTES "\"");
        return NULL;
    }
    if (param->data_size == 0 || param->data_size > 2 * LEA_MAX_KEY_SIZE) {
        LEA_FAIL(provider, LEA_R_BAD_KEY_LENGTH);
        return NULL;
    }

    struct secret_key *key = provider->core.allocate(sizeof *key, __FILE__, __LINE__);

    if (key == NULL) {
        LEA_FAIL(provider, LEA_R_OUT_OF_MEMORY);
        return NULL;
    }
    key->provider = provider;
    key->size = param->data_size;
    lea_copy_secret(key->bytes, param->data, key->size);
    return key;
}

static int export_key(void *instance, int selection, OSSL_CALLBACK *callback, void *argument)
{
    struct secret_key *key = instance;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(RAW_BYTES, key->bytes, key->size),
        OSSL_PARAM_size_t(KEY_LENGTH, &key->size),
        OSSL_PARAM_END,
    };

    return callback(selection & OSSL_SKEYMGMT_SELECT_SECRET_KEY ? params : params + 1, argument);
}

static void free_key(void *instance)
{
    struct secret_key *key = instance;

    if (key == NULL)
        return;

    const struct lea_provider *provider = key->provider;

    lea_wipe(key, sizeof *key);
    provider->core.release(key, __FILE__, __LINE__);
}

static const OSSL_PARAM *import_params(void *provider)
{
    static const OSSL_PARAM settable[] = {LEA_DESCRIBE_OCTETS(RAW_BYTES), OSSL_PARAM_END};

    (void)provider;
    return settable;
}

static const OSSL_DISPATCH functions[] = {
    LEA_DISPATCH(SKEYMGMT_IMPORT, import_key),
    LEA_DISPATCH(SKEYMGMT_EXPORT, export_key),
    LEA_DISPATCH(SKEYMGMT_FREE, free_key),
    LEA_DISPATCH(SKEYMGMT_IMP_SETTABLE_PARAMS, import_params),
    {0, NULL},
};

static const OSSL_ALGORITHM key_managers[] = {
    {"GENERIC-SECRET", LEA_PROVIDER_PROPERTY, functions, NULL},
    {LEA_SKEY_TYPE, LEA_PROVIDER_PROPERTY, functions, NULL},
    {NULL, NULL, NULL, NULL},
};

/*
 * A fetch without a query takes the provider that was loaded first, and AES refuses another
 * provider's key as LEA does. So the generic type is offered only from behind the default provider.
 */
const OSSL_ALGORITHM *lea_choose_key_managers(bool follows_default_provider)
{
    return follows_default_provider ? key_managers : key_managers + 1;
}
