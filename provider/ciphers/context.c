#include "ciphers/context.h"

#include "base/errors.h"
#include "cipher/bytes.h"
#include "cipher/residue.h"

struct lea_context *lea_context_new(const struct lea_provider *provider,
                                    const struct lea_family *family, size_t key_bits)
{
    uint8_t misalignment = 0;
    struct lea_context *context =
        lea_allocate_context(provider, family->context_size, &misalignment);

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

static struct lea_extension *allocate_extension(const struct lea_provider *provider, size_t size)
{
    struct lea_extension *extension =
        provider->core.allocate(sizeof *extension + size, __FILE__, __LINE__);

    if (extension != NULL) {
        extension->size = size;
        memset(extension->contents, 0, size);
    }
    return extension;
}

static void free_extension(struct lea_context *context)
{
    if (context->extension != NULL) {
        lea_wipe(context->extension->contents, context->extension->size);
        context->provider->core.release(context->extension, __FILE__, __LINE__);
    }
}

void *lea_context_reserve_extension(struct lea_context *context, size_t size)
{
    if (context->extension == NULL || context->extension->size < size) {
        struct lea_extension *larger = allocate_extension(context->provider, size);

        if (larger == NULL)
            return NULL;
        free_extension(context);
        context->extension = larger;
    }
    return context->extension->contents;
}

void *lea_context_duplicate(void *cctx)
{
    const struct lea_context *original = cctx;
    const size_t size = original->family->context_size;
    uint8_t misalignment = 0;
    struct lea_context *copy = lea_allocate_context(original->provider, size, &misalignment);

    if (copy == NULL)
        return NULL;
    lea_copy_secret(copy, original, size);
    copy->misalignment = misalignment;
    copy->extension = NULL;
    if (original->extension == NULL)
        return copy;
    if (lea_context_reserve_extension(copy, original->extension->size) == NULL) {
        lea_context_free(copy);
        LEA_FAIL(original->provider, LEA_R_OUT_OF_MEMORY);
        return NULL;
    }
    lea_copy_secret(copy->extension->contents, original->extension->contents,
                    original->extension->size);
    return copy;
}

void lea_context_free(void *cctx)
{
    struct lea_context *context = cctx;

    if (context == NULL)
        return;

    free_extension(context);
    lea_release_context(context->provider, context, context->family->context_size,
                        context->misalignment);
}
