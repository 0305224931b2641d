/* Access to the libcrypto that loaded the provider, for functions that are not upcalls. */
#ifndef LEA_HOST_LIBCRYPTO_H
#define LEA_HOST_LIBCRYPTO_H

#include <openssl/conf.h>
#include <openssl/core_dispatch.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdbool.h>

/*
 * The functions that are looked up at run time, because linking libcrypto would tie lea.so to one
 * major version. Their signatures are the same from OpenSSL 3.0 to 4.0.
 */
#define LEA_HOST_FUNCTIONS(X)                                                                      \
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
    X(OPENSSL_version_major)                                                                       \
    X(OPENSSL_version_minor)                                                                       \
    X(OPENSSL_version_patch)                                                                       \
    X(OSSL_LIB_CTX_get0_global_default)                                                            \
    X(OSSL_PROVIDER_do_all)                                                                        \
    X(OSSL_PROVIDER_load)

struct lea_host {
    const OSSL_CORE_HANDLE *handle;
    OSSL_LIB_CTX *libctx;
    OSSL_FUNC_core_get_params_fn *get_params;
    OSSL_FUNC_provider_free_fn *provider_free;
#define DECLARE(name) __typeof__(name) *(name);
    LEA_HOST_FUNCTIONS(DECLARE)
#undef DECLARE
};

/*
 * Sets up `host` from OSSL_provider_init()'s arguments, calling nothing but upcalls. Returns false
 * if a required upcall is missing.
 */
bool lea_host_open(struct lea_host *host, const OSSL_CORE_HANDLE *handle,
                   const OSSL_DISPATCH *upcalls);

/*
 * Looks up LEA_HOST_FUNCTIONS, after lea_host_open(). Returns false if the program hides any of
 * them.
 */
bool lea_host_find_functions(struct lea_host *host);

/*
 * Returns the setting `name` from the provider's section of the config file, or NULL. Needs
 * lea_host_open(), but not lea_host_find_functions().
 */
const char *lea_host_setting(const struct lea_host *host, const char *name);

#endif
