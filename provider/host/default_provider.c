#include "host/host.h"

#include "host/config_file.h"
#include "host/libcrypto.h"
#include "host/os.h"

bool lea_host_is_openssl_enc(void)
{
    return lea_os_command().subcommand == LEA_SUBCOMMAND_ENC;
}

/*
 * Rule 1: the command names one provider, so the user isn't choosing a set of them, and has no
 * -config, which rule 4 can't see. Subcommands that the parser doesn't know may imply one.
 */
static bool command_allows_default(void)
{
    const struct lea_command command = lea_os_command();

    return command.subcommand != LEA_SUBCOMMAND_NONE && command.provider_options == 1;
}

/* Rule 2: it is that option, and not a config file, that is loading us. */
static bool loaded_by_option(const struct lea_host *host)
{
    return lea_host_setting(host, "activate") == NULL;
}

/* A provider's core handle is its OSSL_PROVIDER. Returning 0 stops the walk and fails it. */
static int is_this_provider(OSSL_PROVIDER *provider, void *host)
{
    return (const OSSL_CORE_HANDLE *)provider == ((const struct lea_host *)host)->handle;
}

/* Rule 3: nothing has chosen other providers, or asked for FIPS. */
static bool context_allows_default(struct lea_host *host)
{
    return !host->EVP_default_properties_is_fips_enabled(host->libctx) &&
           host->OSSL_PROVIDER_do_all(host->libctx, is_this_provider, host);
}

/*
 * Rule 4: the config file activates no provider. Rule 3 isn't enough, because a FIPS module that
 * failed to load leaves no trace in the library context. The value is no guide: 3.0 activates on
 * "0" too.
 */
static bool config_allows_default(const struct lea_host *host)
{
    return lea_config_gives_a_provider(host, "activate") == LEA_CONFIG_NO;
}

static void load_default(const struct lea_host *host)
{
    const OSSL_PROVIDER *provider = host->OSSL_PROVIDER_load(host->libctx, "default");

    /*
     * Drop our reference but leave it active, so that the library context owns it as it does after
     * an automatic load. Unloading it from our teardown instead would leak.
     */
    if (provider != NULL)
        host->provider_free((const OSSL_CORE_HANDLE *)provider, 0);
}

void lea_host_keep_default_provider(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *upcalls)
{
    struct lea_host host;

    if (!command_allows_default() || !lea_host_open(&host, handle, upcalls) ||
        !lea_host_find_functions(&host))
        return;
    host.ERR_set_mark();
    if (loaded_by_option(&host) && context_allows_default(&host) && config_allows_default(&host))
        load_default(&host);
    host.ERR_pop_to_mark();
}
