/* The module's one export: the provider, with what the host layer adds to it. */
#include "algorithms.h"
#include "base/instance.h"
#include "host/host.h"
#include "host/os.h"

#include "lea/builtin.h"

__attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE *handle,
                                                              const OSSL_DISPATCH *in,
                                                              const OSSL_DISPATCH **out,
                                                              void **provctx)
{
    lea_host_keep_default_provider(handle, in);
    if (!lea_provider_init(handle, in, out, provctx))
        return 0;

    struct lea_provider *provider = *provctx;

    if (lea_host_is_openssl_enc())
        provider->ciphers = lea_ciphers_for_enc;
    provider->is_openssl_speed = lea_os_command().subcommand == LEA_SUBCOMMAND_SPEED;
    lea_host_guard_enc(provider);
    lea_host_offer_legacy_names(provider, in);
    return 1;
}
