#include "host/host.h"

#include <stdio.h>
#include <string.h>

#include "host/config_file.h"
#include "host/libcrypto.h"
#include "host/name_table.h"
#include "host/os.h"
#include "lea/names.h"

#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 32)
#include <sys/single_threaded.h>
#define MAY_HAVE_THREADS (!__libc_single_threaded)
#else
#define MAY_HAVE_THREADS true
#endif

static const char off[] = "off";
static const char pending[] = "pending";

/* Whether `names`, which is "LEA-n-" and a mode with no alias, has this mode. */
static bool has_mode(const char *names, const char *mode)
{
    return strcmp(names + strlen("LEA-128-"), mode) == 0;
}

static bool any_name(const char *names)
{
    (void)names;
    return true;
}

/* PHP and Node.js don't know that SIV has a tag, so what they encrypt can't be decrypted. */
static bool suits_openssl(const char *names)
{
    return !has_mode(names, "SIV");
}

/*
 * PHP drops GCM-STREAM's AAD, and pads or cuts its IV. Traditional PEM takes an 8-byte salt from
 * the IV, of which WRAP-PAD has 4 bytes, and so writes a key that can't be read.
 */
static bool suits_any_program(const char *names)
{
    return suits_openssl(names) && !has_mode(names, "GCM-STREAM") && !has_mode(names, "WRAP-PAD");
}

static const char *add(const struct lea_provider *provider, lea_name_filter *is_wanted)
{
    return lea_name_table_add((lea_function)provider->core.new_error, provider->ciphers, is_wanted);
}

/* Threads that get here together all wait for the names, which the table takes only once. */
static void add_if_pending(struct lea_provider *provider, lea_name_filter *is_wanted)
{
    if (atomic_load(&provider->legacy_names) == pending)
        atomic_store(&provider->legacy_names, add(provider, is_wanted));
}

static void add_all_if_pending(struct lea_provider *provider)
{
    add_if_pending(provider, any_name);
}

static void add_safe_if_pending(struct lea_provider *provider)
{
    add_if_pending(provider, suits_any_program);
}

/* Whether EVP_get_cipherbyname fetches a name that it doesn't know, and then looks again. */
static bool lookup_fetches(const struct lea_host *host)
{
    static const unsigned first_patch[] = {15, 7, 3, 2}; /* of 3.0, 3.1, 3.2 and 3.3 */
    const unsigned minor = host->OPENSSL_version_minor();

    return host->OPENSSL_version_major() > 3 ||
           minor >= sizeof first_patch / sizeof first_patch[0] ||
           host->OPENSSL_version_patch() >= first_patch[minor];
}

/*
 * Whether a file other than the default one may be activating us. OpenSSL then holds a lock that
 * the default file's providers need, and would silently drop them, and `fips=yes` with them. A
 * default file that has our setting is taken for the one being read.
 */
static bool default_file_is_at_risk(const struct lea_host *host)
{
    host->ERR_set_mark();
    const bool is_at_risk =
        lea_config_gives_a_provider(host, LEA_PROV_PARAM_LEGACY_NAMES) != LEA_CONFIG_YES &&
        lea_config_gives_a_provider(host, "activate") != LEA_CONFIG_NO;
    host->ERR_pop_to_mark();
    return is_at_risk;
}

/*
 * Whether the names must wait for the first fetch. Adding them asks libcrypto to read its default
 * config file. If it is reading that file now, it marks the reading as done, and other threads go
 * on without the provider. Waiting isn't the rule, because a program may need a name or an OID
 * before any fetch.
 */
static bool must_wait(const struct lea_host *host)
{
    if (lea_host_setting(host, "activate") == NULL ||
        (host->libctx != NULL && host->libctx != host->OSSL_LIB_CTX_get0_global_default()))
        return false;
    return (MAY_HAVE_THREADS && lookup_fetches(host)) || default_file_is_at_risk(host);
}

/* Adds the names, or arranges for the first fetch to. Returns the provider parameter's value. */
static const char *offer(struct lea_provider *provider, const OSSL_DISPATCH *upcalls)
{
    struct lea_host host;

    if (!lea_host_open(&host, provider->handle, upcalls))
        return off;

    const char *setting = lea_host_setting(&host, LEA_PROV_PARAM_LEGACY_NAMES);
    const bool is_openssl = lea_os_command().is_openssl;

    if (setting == NULL)
        setting = is_openssl ? "yes" : "no";

    const bool wants_all = strcmp(setting, "all") == 0;

    if (strcmp(setting, "no") == 0)
        return off;
    if (strcmp(setting, "yes") != 0 && !wants_all)
        return "off: the setting must be yes, no or all";
    if (!lea_host_find_functions(&host))
        return LEA_NAMES_HIDDEN;
    /* `openssl` reads the default file before any other, and before it starts threads. */
    if (is_openssl)
        return add(provider, wants_all ? any_name : suits_openssl);
    if (!must_wait(&host))
        return add(provider, wants_all ? any_name : suits_any_program);
    provider->before_query = wants_all ? add_all_if_pending : add_safe_if_pending;
    return pending;
}

void lea_host_offer_legacy_names(struct lea_provider *provider, const OSSL_DISPATCH *upcalls)
{
    const char *state = offer(provider, upcalls);
    const size_t used = strlen(provider->build_info);

    atomic_store(&provider->legacy_names, state);
    /* `openssl list` shows no other text. */
    if (state != off && state != pending && strcmp(state, LEA_NAMES_ON) != 0)
        (void)snprintf(provider->build_info + used, sizeof provider->build_info - used,
                       " legacy-names %s", state);
}
