#include "host/legacy_names.h"

#include <stdio.h>
#include <string.h>

#include "host/config_file.h"
#include "host/libcrypto.h"
#include "host/name_table.h"
#include "host/os.h"
#include "lea/names.h"

static const char off[] = "off";
static const char pending[] = "pending";

/* Threads that get here together all wait for the names, which the table takes only once. */
static void add_if_pending(struct lea_provider *provider)
{
    if (atomic_load(&provider->legacy_names) == pending)
        atomic_store(&provider->legacy_names,
                     lea_name_table_add((lea_function)provider->core.new_error, provider->ciphers));
}

/*
 * Adding names makes libcrypto read its default config file. If another file is now activating us
 * in the default context, OpenSSL holds a lock that the default file's providers need, and would
 * silently drop them, and `fips=yes` with them. A default file that has our setting is taken for
 * the one being read. Waiting isn't the rule, because a program may look a name up before any
 * fetch.
 */
static bool must_wait(const struct lea_host *host)
{
    if (lea_host_setting(host, "activate") == NULL ||
        (host->libctx != NULL && host->libctx != host->OSSL_LIB_CTX_get0_global_default()))
        return false;

    host->ERR_set_mark();
    const bool must =
        lea_config_gives_a_provider(host, LEA_PROV_PARAM_LEGACY_NAMES) != LEA_CONFIG_YES &&
        lea_config_gives_a_provider(host, "activate") != LEA_CONFIG_NO;
    host->ERR_pop_to_mark();
    return must;
}

static const char *decide(const struct lea_provider *provider, const OSSL_DISPATCH *upcalls)
{
    struct lea_host host;

    if (!lea_host_open(&host, provider->handle, upcalls))
        return off;

    const char *setting = lea_host_setting(&host, LEA_PROV_PARAM_LEGACY_NAMES);
    const bool is_openssl = lea_os_command().is_openssl;

    if (setting == NULL ? !is_openssl : strcmp(setting, "no") == 0)
        return off;
    if (setting != NULL && strcmp(setting, "yes") != 0)
        return "off: the setting must be yes or no";
    if (!lea_host_find_functions(&host))
        return LEA_NAMES_HIDDEN;
    /* `openssl` reads the default file before any other. */
    if (!is_openssl && must_wait(&host))
        return pending;
    return lea_name_table_add((lea_function)provider->core.new_error, provider->ciphers);
}

void lea_host_offer_legacy_names(struct lea_provider *provider, const OSSL_DISPATCH *upcalls)
{
    const char *state = decide(provider, upcalls);
    const size_t used = strlen(provider->build_info);

    atomic_store(&provider->legacy_names, state);
    if (state == pending)
        provider->before_query = add_if_pending;
    else if (state != off &&
             strcmp(state, LEA_NAMES_ON) != 0) /* `openssl list` shows no other text */
        (void)snprintf(provider->build_info + used, sizeof provider->build_info - used,
                       " legacy-names %s", state);
}
