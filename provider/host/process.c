#include "host/process.h"

#include <string.h>

struct search {
    OSSL_FUNC_provider_name_fn *name_of;
    bool found_default;
};

static int look_at_provider(const OSSL_CORE_HANDLE *other, void *search_in_progress)
{
    struct search *search = search_in_progress;

    search->found_default = search->found_default || strcmp(search->name_of(other), "default") == 0;
    return 1;
}

static int ignore_properties(const char *properties, void *unused)
{
    (void)properties, (void)unused;
    return 1;
}

/* The core tells a provider of the active ones when it registers to follow them. */
bool lea_host_has_default_provider(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *upcalls)
{
    OSSL_FUNC_provider_register_child_cb_fn *follow =
        LEA_UPCALL(upcalls, PROVIDER_REGISTER_CHILD_CB, provider_register_child_cb);
    OSSL_FUNC_provider_deregister_child_cb_fn *stop_following =
        LEA_UPCALL(upcalls, PROVIDER_DEREGISTER_CHILD_CB, provider_deregister_child_cb);
    struct search search = {.name_of = LEA_UPCALL(upcalls, PROVIDER_NAME, provider_name)};

    if (follow != NULL && stop_following != NULL && search.name_of != NULL &&
        follow(handle, look_at_provider, look_at_provider, ignore_properties, &search))
        stop_following(handle);
    return search.found_default;
}
