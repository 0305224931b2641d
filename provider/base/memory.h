/* Memory for the contexts of ciphers and MACs. */
#ifndef LEA_MEMORY_H
#define LEA_MEMORY_H

#include "base/errors.h"
#include "cipher/bytes.h"

#define LEA_CONTEXT_ALIGNMENT 64

/*
 * Returns `size` aligned bytes, which start `*misalignment` bytes into their allocation. Returns
 * NULL, with an error queued, if memory is short or a self-test has failed. The memory comes from
 * libcrypto, so an application's own allocator, which may lock it, applies.
 */
static inline void *lea_allocate_context(const struct lea_provider *provider, size_t size,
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
    return memory + *misalignment;
}

/* Wipes and frees what lea_allocate_context gave. */
static inline void lea_release_context(const struct lea_provider *provider, void *context,
                                       size_t size, uint8_t misalignment)
{
    lea_wipe(context, size);
    provider->core.release((uint8_t *)context - misalignment, __FILE__, __LINE__);
}

#endif
