#include "ciphers/context.h"

#include "cipher/bytes.h"
#include "cipher/residue.h"
#include "errors.h"

/* Memory comes from libcrypto, so an application's own allocator (which may lock it) applies. */
static struct lea_context *allocate(const struct lea_provider *provider, size_t size,
                                    uint8_t *misalignment)
{
    if (!lea_is_serving(provider))
        return NULL;

    uint8_t *memory = provider->core.allocate(size + LEA_CONTEXT_ALIGNMENT - 1, __FILE__, __LINE__);

    if (memory == NULL) {
        LEA_FAIL(provider, LEA_R_OUT_OF_MEMORY);
        return NULL;
    }
    *misalignment = (uint8_t)((0 - (uintptr_t)memory) % LEA_CONTEXT_ALIGNMENT);
    return (void *)(memory + *misalignment);
}

struct lea_context *lea_context_new(const struct lea_provider *provider,
                                    const struct lea_family *family, size_t key_bits)
{
    uint8_t misalignment = 0;
    struct lea_context *context = allocate(provider, family->context_size, &misalignment);

    if (context == NULL)
        return NULL;
    memset(context, 0, family->context_size);
    context->provider = provider;
    context->family = family;
    context->key_size = (uint8_t)(family->key_count * key_bits / 8);
    context->iv_size = family->iv_size;
    context->misalignment = misalignment;
    context->padded = true;
    if (family->set_defaults != NULL)
        family->set_defaults(context);
    return context;
}

static struct lea_annex *allocate_annex(const struct lea_provider *provider, size_t size)
{
    struct lea_annex *annex = provider->core.allocate(sizeof *annex + size, __FILE__, __LINE__);

    if (annex != NULL) {
        annex->size = size;
        memset(annex->contents, 0, size);
    }
    return annex;
}

static void free_annex(struct lea_context *context)
{
    if (context->annex != NULL) {
        lea_wipe(context->annex->contents, context->annex->size);
        context->provider->core.release(context->annex, __FILE__, __LINE__);
    }
}

void *lea_context_reserve_annex(struct lea_context *context, size_t size)
{
    if (context->annex == NULL || context->annex->size < size) {
        struct lea_annex *larger = allocate_annex(context->provider, size);

        if (larger == NULL)
            return NULL;
        free_annex(context);
        context->annex = larger;
    }
    return context->annex->contents;
}

void *lea_context_duplicate(void *cctx)
{
    const struct lea_context *original = cctx;
    const size_t size = original->family->context_size;
    uint8_t misalignment = 0;
    struct lea_context *copy = allocate(original->provider, size, &misalignment);

    if (copy == NULL)
        return NULL;
    lea_copy_secret(copy, original, size);
    copy->misalignment = misalignment;
    copy->annex = NULL;
    if (original->annex == NULL)
        return copy;
    if (lea_context_reserve_annex(copy, original->annex->size) == NULL) {
        lea_context_free(copy);
        LEA_FAIL(original->provider, LEA_R_OUT_OF_MEMORY);
        return NULL;
    }
    lea_copy_secret(copy->annex->contents, original->annex->contents, original->annex->size);
    return copy;
}

void lea_context_free(void *cctx)
{
    struct lea_context *context = cctx;

    if (context == NULL)
        return;

    const struct lea_provider *provider = context->provider;
    uint8_t *memory = (uint8_t *)context - context->misalignment;

    free_annex(context);
    lea_wipe(context, context->family->context_size);
    provider->core.release(memory, __FILE__, __LINE__);
}
