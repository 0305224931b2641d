/*
 * What CTR, CFB, CFB8 and OFB share: no keystream encrypts twice unless the caller gives its IV
 * again. Decryption is never refused, so that it can follow whatever calls wrote the data.
 */
#ifndef LEA_KEYSTREAM_H
#define LEA_KEYSTREAM_H

#include "ciphers/family.h"

static inline enum lea_reason lea_keystream_check_iv(const struct lea_context *context)
{
    if (!context->encrypting)
        return LEA_R_NONE;
    if (!context->has_iv)
        return LEA_R_NO_IV;
    return context->iv_was_rewound ? LEA_R_IV_SPENT : LEA_R_NONE;
}

/* Admits `size` bytes of text, and records that the IV has been used. */
static inline enum lea_reason lea_keystream_admit(struct lea_context *context, size_t size)
{
    const enum lea_reason reason = lea_keystream_check_iv(context);

    if (reason == LEA_R_NONE && size != 0)
        context->iv_was_used = true;
    return reason;
}

/* Writes nothing, and fails wherever an update would. */
static inline enum lea_reason lea_keystream_final(struct lea_context *context, uint8_t *out,
                                                  size_t *written, size_t capacity)
{
    (void)out, (void)capacity;
    return lea_count_output(lea_keystream_check_iv(context), written, 0);
}

/* Refuses a `num` that would take an encryption back over its keystream. 0 is a block's end. */
static inline enum lea_reason lea_keystream_check_offset(const struct lea_context *context,
                                                         size_t from, size_t to)
{
    const bool goes_back = to != 0 && (from == 0 || to < from);

    return goes_back && context->encrypting && context->iv_was_used ? LEA_R_IV_SPENT : LEA_R_NONE;
}

#endif
