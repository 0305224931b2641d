/* The edition with every algorithm: the static provider, on which lea.so builds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "algorithms.h"
#include "base/param_access.h"
#include "base/random.h"
#include "host/process.h"
#include "lea/builtin.h"
#include "macs/cmac.h"
#include "modes/gcm.h"
#include "provider.h"
#include "secret_key.h"
#include "self_test.h"

static const OSSL_ALGORITHM macs[] = {
    {LEA_CMAC_NAME, LEA_PROVIDER_PROPERTY, lea_cmac_functions, NULL},
    {NULL, NULL, NULL, NULL},
};

static const char *find_failing_test(struct lea_provider *provider)
{
    return lea_find_wrong_answer(provider->backend, provider->ghash);
}

static const struct lea_edition general = {
    .name = "LEA provider",
    .ciphers = lea_ciphers,
    .macs = macs,
    .least_tag_size = 1,
    /* SP 800-38D allows shorter tags only in protocols that limit the number of tries. */
    .default_min_tag_size = 12,
    .default_ccm_tag_size = 12, /* as in OpenSSL's AES-CCM */
    .draw_iv = lea_random_bytes,
    .find_failing_test = find_failing_test,
};

/* A setting that can't be read may have been meant to raise the minimum, so it counts as 16. */
static void read_min_tag_size(struct lea_provider *provider)
{
    const char *setting = NULL;
    OSSL_PARAM request[] = {
        OSSL_PARAM_utf8_ptr(LEA_PROV_PARAM_MIN_TAG_LENGTH, (void *)&setting, 0),
        OSSL_PARAM_END,
    };

    if (!provider->core.get_params(provider->handle, request) || setting == NULL)
        return;

    char *end = NULL;
    const size_t used = strlen(provider->build_info);

    provider->min_tag_size = strtoul(setting, &end, 10);
    if (*end != '\0' || provider->min_tag_size == 0 || provider->min_tag_size > LEA_GCM_TAG_SIZE) {
        provider->min_tag_size = LEA_GCM_TAG_SIZE;
        (void)snprintf(provider->build_info + used, sizeof provider->build_info - used,
                       " min-tag-length is 16: the setting must be a number from 1 to 16");
    }
}

int lea_provider_init(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
                      const OSSL_DISPATCH **out, void **provctx)
{
    const bool follows_default_provider = lea_host_has_default_provider(handle, in);

    if (!lea_provider_start(&general, handle, in, out, provctx))
        return 0;

    struct lea_provider *provider = *provctx;

    provider->key_managers = lea_choose_key_managers(follows_default_provider);
    atomic_store(&provider->legacy_names, "off: the static provider has none");
    read_min_tag_size(provider);
    return 1;
}
