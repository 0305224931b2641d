// CBC decryption. `state` holds the ciphertext block before the pass.

.macro XOR_PREVIOUS_CIPHERTEXT g, groups
    .if \g == 0
        mov address, state
        V_LOAD spare0, address
        .irp word, 1, 2, 3
            .if \groups == 1
                cmp in_last, #\word
                bls 7f
            .endif
            V_LOAD spare\word, ciphertext
        .endr
7:
    .else
        LOAD_SPARES \g, \groups, ciphertext
    .endif
    XOR_SPARES \g
.endm

.macro CBC_DECRYPT_PASS groups, unused
    mov ciphertext, in
    LOAD_GROUPS \groups
    bl lea_neon_decrypt_rounds_\groups
    FOR_GROUPS \groups, TRANSPOSE_GROUP
    // In place, the stores destroy the ciphertext, so all that needs it comes first.
    FOR_GROUPS \groups, XOR_PREVIOUS_CIPHERTEXT, \groups
    V_LOAD spare0, ciphertext
    mov address, state
    V_STORE spare0, address
    FOR_GROUPS \groups, STORE_GROUP, \groups
.endm

BEGIN_KERNEL cbc_decrypt, 5, 0
    RUN_PASSES cbc_decrypt, CBC_DECRYPT_PASS
END_KERNEL cbc_decrypt
