/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* The choice of kernels, and the use of vector registers, which Linux must be asked for. */
#ifndef LEA_LINUX_SIMD_H
#define LEA_LINUX_SIMD_H

#include <asm/simd.h>
#include <crypto/internal/simd.h>

#ifdef CONFIG_X86_64
#include <asm/fpu/api.h>
#else
#include <asm/neon.h>
#endif

#include "cipher/kernels.h"

/*
 * The back ends in use. Their serial kernels use no vector registers, so any context may call them.
 */
extern const struct lea_backend *lea_fastest;
extern const struct lea_backend *lea_portable;

/* Sets lea_fastest and lea_portable, from the CPU features that Linux allows. */
void lea_choose_backends(void);

/* Moves lea_fastest, which must not be lea_portable, to the next row of the table. */
void lea_choose_slower_backend(void);

/*
 * Calls `work` with the fastest back end that is usable in this context. `work` can't be preempted,
 * so it must be brief. Inlining makes the call direct.
 */
static __always_inline void lea_with_simd(void (*work)(const struct lea_backend *, void *),
                                          void *job)
{
    if (lea_fastest == lea_portable || !crypto_simd_usable()) {
        work(lea_portable, job);
        return;
    }
#ifdef CONFIG_X86_64
    kernel_fpu_begin();
    work(lea_fastest, job);
    kernel_fpu_end();
#elif defined(scoped_ksimd)
    scoped_ksimd() work(lea_fastest, job);
#else
    kernel_neon_begin();
    work(lea_fastest, job);
    kernel_neon_end();
#endif
}

#endif
