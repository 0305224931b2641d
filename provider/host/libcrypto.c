#include "host/libcrypto.h"

#include "base/instance.h"
#include "host/os.h"

bool lea_host_open(struct lea_host *host, const OSSL_CORE_HANDLE *handle,
                   const OSSL_DISPATCH *upcalls)
{
    OSSL_FUNC_core_get_libctx_fn *get_libctx =
        LEA_UPCALL(upcalls, CORE_GET_LIBCTX, core_get_libctx);

    *host = (struct lea_host){
        .handle = handle,
        .get_params = LEA_UPCALL(upcalls, CORE_GET_PARAMS, core_get_params),
        .provider_free = LEA_UPCALL(upcalls, PROVIDER_FREE, provider_free),
    };
    if (get_libctx == NULL || host->get_params == NULL || host->provider_free == NULL)
        return false;
    host->libctx = (OSSL_LIB_CTX *)get_libctx(handle);
    return true;
}

bool lea_host_find_functions(struct lea_host *host)
{
    const lea_function upcall = (lea_function)host->get_params;
    size_t missing = 0;

#define FIND(name)                                                                                 \
    host->name = (__typeof__(name) *)lea_os_find_function(upcall, #name);                          \
    missing += host->name == NULL;
    LEA_HOST_FUNCTIONS(FIND)
#undef FIND
    return missing == 0;
}

const char *lea_host_setting(const struct lea_host *host, const char *name)
{
    const char *value = NULL;
    OSSL_PARAM request[] = {
        {name, OSSL_PARAM_UTF8_PTR, (void *)&value, 0, OSSL_PARAM_UNMODIFIED},
        {NULL, 0, NULL, 0, 0},
    };

    return host->get_params(host->handle, request) ? value : NULL;
}
