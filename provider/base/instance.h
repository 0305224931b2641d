/* One loaded instance of the provider. Each library context has its own. */
#ifndef LEA_INSTANCE_H
#define LEA_INSTANCE_H

#include <openssl/core.h>
#include <openssl/core_dispatch.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "cipher/kernels.h"

/* A row of an OSSL_DISPATCH table. */
#define LEA_DISPATCH(id, function)                                                                 \
    {                                                                                              \
        OSSL_FUNC_##id, (void (*)(void))(function)                                                 \
    }

/* Returns the row of `table` with this id, or else the last row, whose function is NULL. */
static inline const OSSL_DISPATCH *lea_find_function(const OSSL_DISPATCH *table, int id)
{
    while (table->function_id != 0 && table->function_id != id)
        table++;
    return table;
}

/* Gives OpenSSL's function `name`, such as core_new_error, from a table of upcalls; or NULL. */
#define LEA_UPCALL(table, ID, name) OSSL_FUNC_##name(lea_find_function(table, OSSL_FUNC_##ID))

/* All that the provider asks of libcrypto, which it doesn't link. */
struct lea_upcalls {
    OSSL_FUNC_core_get_params_fn *get_params;
    OSSL_FUNC_core_new_error_fn *new_error;
    OSSL_FUNC_core_set_error_debug_fn *set_error_debug;
    OSSL_FUNC_core_vset_error_fn *vset_error;
    OSSL_FUNC_CRYPTO_malloc_fn *allocate;
    OSSL_FUNC_CRYPTO_free_fn *release;
};

/* Constant once loaded, but for the atomics, so threads share it without a lock. */
struct lea_provider {
    const OSSL_CORE_HANDLE *handle;
    struct lea_upcalls core;
    const struct lea_backend *backend;
    const struct lea_ghash *ghash;
    const OSSL_ALGORITHM *ciphers;
    const OSSL_ALGORITHM *key_managers;
    _Atomic(const char *)
        failed_test; /* NULL until a self-test fails, and then its name for good */
    _Atomic(const char *) legacy_names; /* the value of LEA_PROV_PARAM_LEGACY_NAMES */
    void (*before_query)(struct lea_provider *provider); /* or NULL */
    size_t min_tag_size;                                 /* a new GCM context's */
    bool is_openssl_speed;                               /* so nothing that is encrypted is kept */
    /* NULL, or asked at each query for ciphers. True withholds them, with the reason queued. */
    bool (*refuse_ciphers)(const struct lea_provider *provider);
    char build_info[256];
};

static inline const char *lea_failed_test(const struct lea_provider *provider)
{
    return atomic_load_explicit(&provider->failed_test, memory_order_relaxed);
}

#endif
