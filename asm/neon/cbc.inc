// SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
// CBC decryption. `state` holds the ciphertext block before the pass.

.macro XOR_PREVIOUS_CIPHERTEXT g, groups
    .if \g == 0
        mov address, state
        V_MOVE_BLOCK ld, 0, spare0, spare1, spare2, spare3, address
        .irp lane, 1, 2, 3
            .if \groups == 1
                cmp in_last, #\lane
                bls 7f
            .endif
            V_MOVE_BLOCK ld, \lane, spare0, spare1, spare2, spare3, ciphertext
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
    ROUNDS decrypt, \groups
    // In place, the stores destroy the ciphertext, so all that needs it comes first.
    FOR_GROUPS \groups, XOR_PREVIOUS_CIPHERTEXT, \groups
    V_LOAD spare0, ciphertext
    mov address, state
    V_STORE spare0, address
    STORE_GROUPS \groups
.endm

BEGIN_KERNEL cbc_decrypt, 5, 0
    RUN_PASSES cbc_decrypt, CBC_DECRYPT_PASS
END_KERNEL cbc_decrypt
