#include "host/default_provider.h"

#include "host/os.h"

#include <openssl/conf.h>
#include <openssl/core_dispatch.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define DEEPEST_INCLUDE 4

bool lea_host_is_openssl_enc(void)
{
    return lea_os_command().subcommand == LEA_SUBCOMMAND_ENC;
}

/*
 * The core has no upcall that loads a provider, and linking libcrypto would tie the module to one
 * major version. So these are looked up in the libcrypto that loaded us. Their signatures are the
 * same from 3.0 to 4.0.
 */
#define LIBCRYPTO_FUNCTIONS(X)                                                                     \
    X(CONF_get1_default_config_file)                                                               \
    X(CRYPTO_free)                                                                                 \
    X(ERR_peek_last_error)                                                                         \
    X(ERR_pop_to_mark)                                                                             \
    X(ERR_set_mark)                                                                                \
    X(EVP_default_properties_is_fips_enabled)                                                      \
    X(NCONF_free)                                                                                  \
    X(NCONF_get_section)                                                                           \
    X(NCONF_get_string)                                                                            \
    X(NCONF_load)                                                                                  \
    X(NCONF_new_ex)                                                                                \
    X(OPENSSL_sk_num)                                                                              \
    X(OPENSSL_sk_value)                                                                            \
    X(OSSL_PROVIDER_do_all)                                                                        \
    X(OSSL_PROVIDER_load)

struct host {
    const OSSL_CORE_HANDLE *handle;
    OSSL_LIB_CTX *libctx;
    OSSL_FUNC_core_get_params_fn *get_params;
    OSSL_FUNC_provider_free_fn *provider_free;
#define DECLARE(name) __typeof__(name) *(name);
    LIBCRYPTO_FUNCTIONS(DECLARE)
#undef DECLARE
};

static bool find_host(struct host *host, const OSSL_CORE_HANDLE *handle,
                      const OSSL_DISPATCH *upcalls)
{
    OSSL_FUNC_core_get_libctx_fn *get_libctx = NULL;

    *host = (struct host){.handle = handle};
    for (const OSSL_DISPATCH *upcall = upcalls; upcall->function_id != 0; upcall++) {
        if (upcall->function_id == OSSL_FUNC_CORE_GET_LIBCTX)
            get_libctx = OSSL_FUNC_core_get_libctx(upcall);
        else if (upcall->function_id == OSSL_FUNC_CORE_GET_PARAMS)
            host->get_params = OSSL_FUNC_core_get_params(upcall);
        else if (upcall->function_id == OSSL_FUNC_PROVIDER_FREE)
            host->provider_free = OSSL_FUNC_provider_free(upcall);
    }
    if (get_libctx == NULL || host->get_params == NULL || host->provider_free == NULL)
        return false;
    host->libctx = (OSSL_LIB_CTX *)get_libctx(handle);

    size_t missing = 0;
#define FIND(name)                                                                                 \
    host->name = (__typeof__(name) *)lea_os_find_function((lea_function)get_libctx, #name);        \
    missing += host->name == NULL;
    LIBCRYPTO_FUNCTIONS(FIND)
#undef FIND
    return missing == 0;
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
static bool loaded_by_option(const struct host *host)
{
    const char *activate = NULL;
    OSSL_PARAM request[] = {
        {"activate", OSSL_PARAM_UTF8_PTR, (void *)&activate, 0, OSSL_PARAM_UNMODIFIED},
        {NULL, 0, NULL, 0, 0},
    };

    return host->get_params(host->handle, request) && activate == NULL;
}

/* A provider's core handle is its OSSL_PROVIDER. Returning 0 stops the walk and fails it. */
static int is_this_provider(OSSL_PROVIDER *provider, void *host)
{
    return (const OSSL_CORE_HANDLE *)provider == ((const struct host *)host)->handle;
}

/* Rule 3: nothing has chosen other providers, or asked for FIPS. */
static bool context_allows_default(struct host *host)
{
    return !host->EVP_default_properties_is_fips_enabled(host->libctx) &&
           host->OSSL_PROVIDER_do_all(host->libctx, is_this_provider, host);
}

typedef bool setting_test(const struct host *host, const CONF *config, const CONF_VALUE *setting);

/* A section that is named but missing fails: what it was meant to say is unknown. */
static bool every_setting(const struct host *host, const CONF *config, const char *section,
                          setting_test *passes)
{
    const OPENSSL_STACK *settings = (const OPENSSL_STACK *)host->NCONF_get_section(config, section);

    if (settings == NULL)
        return false;
    for (int i = 0; i < host->OPENSSL_sk_num(settings); i++) {
        if (!passes(host, config, host->OPENSSL_sk_value(settings, i)))
            return false;
    }
    return true;
}

/* OpenSSL ignores a name up to its first dot. The value is no guide: 3.0 activates on "0" too. */
static bool is_not_activate(const struct host *host, const CONF *config, const CONF_VALUE *setting)
{
    const char *dot = strchr(setting->name, '.');

    (void)host;
    (void)config;
    return strcmp(dot == NULL ? setting->name : dot + 1, "activate") != 0;
}

static bool provider_is_dormant(const struct host *host, const CONF *config,
                                const CONF_VALUE *provider)
{
    return every_setting(host, config, provider->value, is_not_activate);
}

/* OpenSSL ignores a module's name from its last dot, and accepts any abbreviation of the rest. */
static bool module_activates_nothing(const struct host *host, const CONF *config,
                                     const CONF_VALUE *module)
{
    const char *dot = strrchr(module->name, '.');
    const size_t length = dot == NULL ? strlen(module->name) : (size_t)(dot - module->name);

    return strncmp("providers", module->name, length) != 0 ||
           every_setting(host, config, module->value, provider_is_dormant);
}

/* A pipe would now be empty and a FIFO would hang, here or in what the file includes. */
static bool can_be_read_again(const char *path, int depth) // NOLINT(misc-no-recursion)
{
    struct stat status;
    char line[1024], included[sizeof line];

    if (stat(path, &status) != 0)
        return depth == 0; /* no config at all, or a name that only OpenSSL can resolve */
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) || strcmp(path, "/dev/null") == 0;

    FILE *file = depth < DEEPEST_INCLUDE ? fopen(path, "r") : NULL;
    bool can = file != NULL;

    while (can && fgets(line, sizeof line, file) != NULL)
        if (sscanf(line, " .include%*[ \t=]%1023[^ \t\r\n#]", included) == 1)
            can = can_be_read_again(included, depth + 1);
    return (file == NULL || fclose(file) == 0) && can;
}

static bool file_activates_nothing(const struct host *host, CONF *config, const char *path)
{
    if (host->NCONF_load(config, path, NULL) <= 0) {
        const unsigned long error = host->ERR_peek_last_error();

        return ERR_GET_LIB(error) == ERR_LIB_CONF && ERR_GET_REASON(error) == CONF_R_NO_SUCH_FILE;
    }
    const char *modules = host->NCONF_get_string(config, NULL, "openssl_conf");
    return modules == NULL || every_setting(host, config, modules, module_activates_nothing);
}

/*
 * Rule 4: the config file activates no provider. Rule 3 isn't enough, because a FIPS module that
 * failed to load leaves no trace in the library context.
 */
static bool config_allows_default(const struct host *host)
{
    char *path = host->CONF_get1_default_config_file();
    CONF *config = host->NCONF_new_ex(host->libctx, NULL);
    const bool allows = path != NULL && config != NULL && can_be_read_again(path, 0) &&
                        file_activates_nothing(host, config, path);

    host->NCONF_free(config);
    host->CRYPTO_free(path, "", 0);
    return allows;
}

static void load_default(const struct host *host)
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
    struct host host;

    if (!command_allows_default() || !find_host(&host, handle, upcalls))
        return;
    host.ERR_set_mark();
    if (loaded_by_option(&host) && context_allows_default(&host) && config_allows_default(&host))
        load_default(&host);
    host.ERR_pop_to_mark();
}
