/* The libcrypto that loaded us, beyond what its upcalls offer. */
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
 * Linking libcrypto would tie the module to one major version, so these are looked up. Their
 * signatures are the same from 3.0 to 4.0.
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

/* Takes OSSL_provider_init's arguments, and calls only upcalls. False if one of those is missing.
 */
bool lea_host_open(struct lea_host *host, const OSSL_CORE_HANDLE *handle,
                   const OSSL_DISPATCH *upcalls);

/* Fills in the rest of an open host. False if it hides any of the functions. */
bool lea_host_find_functions(struct lea_host *host);

/* A value from the provider's section of the config file, or NULL. It needs only an open host. */
const char *lea_host_setting(const struct lea_host *host, const char *name);

#endif
