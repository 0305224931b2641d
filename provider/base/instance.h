/* One loaded instance of the provider. Each library context has its own. */
#ifndef LEA_INSTANCE_H
#define LEA_INSTANCE_H

#include <openssl/core.h>
#include <openssl/core_dispatch.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "cipher/kernels.h"
#include "lea/reasons.h"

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

/* Evaluates to the upcall `name`, such as core_new_error, or to NULL if `table` lacks it. */
#define LEA_UPCALL(table, ID, name) OSSL_FUNC_##name(lea_find_function(table, OSSL_FUNC_##ID))

/* The functions of libcrypto that the provider calls. The provider doesn't link libcrypto. */
struct lea_upcalls {
    OSSL_FUNC_core_get_params_fn *get_params;
    OSSL_FUNC_core_new_error_fn *new_error;
    OSSL_FUNC_core_set_error_debug_fn *set_error_debug;
    OSSL_FUNC_core_vset_error_fn *vset_error;
    OSSL_FUNC_CRYPTO_malloc_fn *allocate;
    OSSL_FUNC_CRYPTO_free_fn *release;
};

struct lea_provider;

/* All that differs between lea.so and lea-approved.so, apart from lea.so's host layer. */
struct lea_edition {
    const char *name; /* the provider parameter of that name */
    const OSSL_ALGORITHM *ciphers;
    const OSSL_ALGORITHM *macs;
    size_t least_tag_size; /* in GCM and CCM. No setting allows a shorter tag. */
    size_t default_min_tag_size;
    size_t default_ccm_tag_size;
    bool needs_iv; /* Whether to refuse the calls in which OpenSSL's AES assumes an IV of zeros. */
    /* Writes random bytes for an IV that the caller didn't give, or refuses to. */
    enum lea_reason (*draw_iv)(uint8_t *out, size_t size);
    /* Runs the self-tests. Returns the name of the first that fails, or NULL. */
    const char *(*find_failing_test)(struct lea_provider *provider);
};

/* Only the atomic field changes after loading, so threads share this without a lock. */
struct lea_provider {
    const OSSL_CORE_HANDLE *handle;
    struct lea_upcalls core;
    const struct lea_edition *edition;
    const struct lea_backend *backend;
    const struct lea_ghash *ghash;
    const OSSL_ALGORITHM *ciphers;
    const OSSL_ALGORITHM *key_managers;
    _Atomic(const char *) legacy_names; /* the value of LEA_PROV_PARAM_LEGACY_NAMES */
    /* Called before each query for algorithms. May be NULL. */
    void (*before_query)(struct lea_provider *provider);
    size_t min_tag_size;   /* the default for new GCM contexts, in bytes */
    bool is_openssl_speed; /* True in `openssl speed`, which discards all that it encrypts. */
    /*
     * Called at each query for ciphers. To withhold the ciphers, it queues the reason and returns
     * true. May be NULL.
     */
    bool (*refuse_ciphers)(const struct lea_provider *provider);
    char build_info[256];
};

#endif
