/* What both modules do when they load, and what they say about themselves. */
#define _GNU_SOURCE /* secure_getenv */
#include "provider.h"

#include <openssl/core_names.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef _WIN32
#include <unistd.h>
#endif

#include "base/errors.h"
#include "base/param_access.h"
#include "lea/names.h"
#include "secret_key.h"

static const OSSL_PARAM *gettable_params(void *provider)
{
    static const OSSL_PARAM gettable[] = {
        LEA_DESCRIBE_TEXT(OSSL_PROV_PARAM_NAME),
        LEA_DESCRIBE_TEXT(OSSL_PROV_PARAM_VERSION),
        LEA_DESCRIBE_TEXT(OSSL_PROV_PARAM_BUILDINFO),
        LEA_DESCRIBE_INT(OSSL_PROV_PARAM_STATUS),
        LEA_DESCRIBE_TEXT(LEA_PROV_PARAM_LEGACY_NAMES),
        LEA_DESCRIBE_SIZE(LEA_PROV_PARAM_MIN_TAG_LENGTH),
        LEA_DESCRIBE_TEXT(LEA_PROV_PARAM_FAILED_TEST),
        OSSL_PARAM_END,
    };

    (void)provider;
    return gettable;
}

static bool get_param(struct lea_provider *provider, OSSL_PARAM *param)
{
    if (strcmp(param->key, OSSL_PROV_PARAM_NAME) == 0)
        return lea_param_write_text(param, provider->edition->name);
    if (strcmp(param->key, OSSL_PROV_PARAM_VERSION) == 0)
        return lea_param_write_text(param, LEA_VERSION);
    if (strcmp(param->key, OSSL_PROV_PARAM_BUILDINFO) == 0)
        return lea_param_write_text(param, provider->build_info);
    if (strcmp(param->key, OSSL_PROV_PARAM_STATUS) == 0)
        return lea_param_write_number(param, lea_failed_test() == NULL);
    if (strcmp(param->key, LEA_PROV_PARAM_LEGACY_NAMES) == 0)
        return lea_param_write_text(param, atomic_load(&provider->legacy_names));
    if (strcmp(param->key, LEA_PROV_PARAM_MIN_TAG_LENGTH) == 0)
        return lea_param_write_number(param, provider->min_tag_size);
    if (strcmp(param->key, LEA_PROV_PARAM_FAILED_TEST) == 0) {
        const char *test = lea_failed_test();

        return lea_param_write_text(param, test != NULL ? test : "");
    }
    return true;
}

static int get_params(void *provider, OSSL_PARAM params[])
{
    for (OSSL_PARAM *param = params; lea_param_exists(param); param++)
        if (!get_param(provider, param))
            return LEA_FAIL_WITH(provider, LEA_R_BAD_PARAMETER, "parameter \"%s\"", param->key);
    return 1;
}

static const OSSL_ALGORITHM *query_operation(void *instance, int operation, int *no_cache)
{
    struct lea_provider *provider = instance;

    *no_cache = 0;
    if (provider->before_query != NULL)
        provider->before_query(provider);
    /* This queues no error: OpenSSL asks here whenever any provider's cipher is wanted. */
    if (lea_failed_test() != NULL)
        return NULL;
    if (operation == OSSL_OP_CIPHER && provider->refuse_ciphers != NULL) {
        *no_cache = 1; /* so that every fetch asks, and gets the reason */
        return provider->refuse_ciphers(provider) ? NULL : provider->ciphers;
    }
    if (operation == OSSL_OP_MAC)
        return provider->edition->macs;
    if (operation == OSSL_OP_SKEYMGMT)
        return provider->key_managers;
    return operation == OSSL_OP_CIPHER ? provider->ciphers : NULL;
}

static int self_test(void *instance)
{
    struct lea_provider *provider = instance;
    const char *failed = provider->edition->find_failing_test(provider);

    if (failed != NULL)
        atomic_store_explicit(&lea_failed_test_name, failed, memory_order_relaxed);
    return lea_is_serving(provider);
}

static const OSSL_ITEM *get_reason_strings(void *provider)
{
    (void)provider;
    return lea_reasons;
}

static void teardown(void *instance)
{
    struct lea_provider *provider = instance;

    provider->core.release(provider, __FILE__, __LINE__);
}

static const OSSL_DISPATCH provider_functions[] = {
    LEA_DISPATCH(PROVIDER_GETTABLE_PARAMS, gettable_params),
    LEA_DISPATCH(PROVIDER_GET_PARAMS, get_params),
    LEA_DISPATCH(PROVIDER_QUERY_OPERATION, query_operation),
    LEA_DISPATCH(PROVIDER_GET_REASON_STRINGS, get_reason_strings),
    LEA_DISPATCH(PROVIDER_SELF_TEST, self_test),
    LEA_DISPATCH(PROVIDER_TEARDOWN, teardown),
    {0, NULL},
};

static bool find_upcalls(struct lea_upcalls *core, const OSSL_DISPATCH *offered)
{
    core->get_params = LEA_UPCALL(offered, CORE_GET_PARAMS, core_get_params);
    core->new_error = LEA_UPCALL(offered, CORE_NEW_ERROR, core_new_error);
    core->set_error_debug = LEA_UPCALL(offered, CORE_SET_ERROR_DEBUG, core_set_error_debug);
    core->vset_error = LEA_UPCALL(offered, CORE_VSET_ERROR, core_vset_error);
    core->allocate = LEA_UPCALL(offered, CRYPTO_MALLOC, CRYPTO_malloc);
    core->release = LEA_UPCALL(offered, CRYPTO_FREE, CRYPTO_free);
    return core->get_params != NULL && core->new_error != NULL && core->set_error_debug != NULL &&
           core->vset_error != NULL && core->allocate != NULL && core->release != NULL;
}

/* As getenv, but always NULL in a set-uid program, whose environment belongs to someone else. */
static const char *trusted_getenv(const char *name)
{
#ifdef _WIN32
    return getenv(name); /* Windows has no set-uid programs */
#elif defined(__APPLE__) || defined(__FreeBSD__)
    return issetugid() ? NULL : getenv(name);
#else
    return secure_getenv(name);
#endif
}

static void choose_kernels(struct lea_provider *provider)
{
    const char *variable = lea_capability_variable;
    const lea_features features = lea_probe_cpu(variable ? trusted_getenv(variable) : NULL);

    provider->backend = lea_select_backend(features);
    provider->ghash = lea_select_ghash(features);
    (void)snprintf(provider->build_info, sizeof provider->build_info, "backend=%s ghash=%s",
                   provider->backend->name, provider->ghash->name);
}

/* The load succeeds regardless: an unloaded provider could give no status and no reason. */
static void test_at_load(struct lea_provider *provider)
{
    const size_t used = strlen(provider->build_info);

    if (!self_test(provider))
        (void)snprintf(provider->build_info + used, sizeof provider->build_info - used,
                       " self-test failed: %s", lea_failed_test());
}

int lea_provider_start(const struct lea_edition *edition, const OSSL_CORE_HANDLE *handle,
                       const OSSL_DISPATCH *in, const OSSL_DISPATCH **out, void **provctx)
{
    struct lea_upcalls core = {0};

    if (!find_upcalls(&core, in))
        return 0;

    /* Our reason strings aren't loaded yet, but libcrypto reports a failure here by itself. */
    struct lea_provider *provider = core.allocate(sizeof *provider, __FILE__, __LINE__);

    if (provider == NULL)
        return 0;
    provider->handle = handle;
    provider->core = core;
    provider->edition = edition;
    provider->ciphers = edition->ciphers;
    provider->key_managers = NULL;
    provider->min_tag_size = edition->default_min_tag_size;
    atomic_init(&provider->legacy_names, "off");
    provider->before_query = NULL;
    provider->is_openssl_speed = false;
    provider->refuse_ciphers = NULL;
    choose_kernels(provider);
    test_at_load(provider);
    *out = provider_functions;
    *provctx = provider;
    return 1;
}
