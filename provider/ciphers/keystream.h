/*
 * The rule that CTR, CFB, CFB8 and OFB share: a keystream never encrypts twice, unless the caller
 * sets the same IV again. lea.so never refuses to decrypt, so a reader can repeat whichever calls
 * wrote the data.
 */
#ifndef LEA_KEYSTREAM_H
#define LEA_KEYSTREAM_H

#include "ciphers/family.h"

/* Returns LEA_R_NONE, unless the context lacks an IV that it needs, or encrypts with a rewound one.
 */
static inline enum lea_reason lea_keystream_check_iv(const struct lea_context *context)
{
    if (!context->has_iv)
        return context->encrypting || context->provider->edition->needs_iv ? LEA_R_NO_IV
                                                                           : LEA_R_NONE;
    return context->encrypting && context->iv_was_rewound ? LEA_R_IV_SPENT : LEA_R_NONE;
}

/* Returns lea_keystream_check_iv(). On success, marks the IV as used unless `size` is 0. */
static inline enum lea_reason lea_keystream_admit(struct lea_context *context, size_t size)
{
    const enum lea_reason reason = lea_keystream_check_iv(context);

    if (reason == LEA_R_NONE && size != 0)
        context->iv_was_used = true;
    return reason;
}

/* Implements the final: writes nothing, and fails if an update would fail. */
static inline enum lea_reason lea_keystream_final(struct lea_context *context, uint8_t *out,
                                                  size_t *written, size_t capacity)
{
    (void)out, (void)capacity;
    return lea_count_output(lea_keystream_check_iv(context), written, 0);
}

/*
 * Checks a change of `num` from `from` to `to`. Returns LEA_R_IV_SPENT if encryption would reuse
 * keystream. An offset of 0 means the end of a block.
 */
static inline enum lea_reason lea_keystream_check_offset(const struct lea_context *context,
                                                         size_t from, size_t to)
{
    const bool goes_back = to != 0 && (from == 0 || to < from);

    return goes_back && context->encrypting && context->iv_was_used ? LEA_R_IV_SPENT : LEA_R_NONE;
}

#endif
