/* One case of one kernel, put through every check. */
#ifndef CHECKER_TRIAL_H
#define CHECKER_TRIAL_H

#include "checked_call.h"
#include "cipher/kernels.h"

/* The prototypes in lea/kernels.h. */
enum shape {
    BLOCK,
    ECB,
    MODE,
    MAC,
    SECTORS,
    LANES,
    GHASH_INIT,
    GHASH_UPDATE
};

struct subject {
    const char *row;
    lea_features needs; /* rows can share a name, but not this as well */
    const char *name;
    enum shape shape;
    bool decrypts; /* the others must make do with lea_set_encrypt_key */
    any_kernel *kernel;
    any_kernel *reference;
    /* GHASH only: each kernel's key is in its own layout. */
    lea_ghash_init_kernel *init;
    lea_ghash_init_kernel *reference_init;
};

#define MOST_MESSAGES ((size_t)145) /* two of the widest passes, a group and a lane */

struct trial {
    size_t key_size;
    size_t blocks;
    size_t sector_blocks;
    /* For LANES: the blocks are shared equally by the messages, and begin at this offset in each.
     */
    size_t messages;
    size_t from;
    /* If carry_bytes isn't 0, that many bytes at the end of the state overflow at this block. */
    size_t carry_bytes;
    size_t carry_block;
};

/*
 * Compares the kernel with its reference, in place and apart, in each placement of the buffers.
 * Then looks for secrets left behind. Returns only if all is well.
 */
void run_trial(const struct subject *subject, const struct trial *trial);

#endif
