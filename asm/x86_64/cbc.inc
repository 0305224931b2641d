; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; CBC decryption. `state` holds the ciphertext block before the pass.
;
;     v2          after the rounds, ciphertext: that before the first vector, then the pass's last
;     v3          at 64 bytes, the first vector of ciphertext, to be moved up by a block

%macro XOR_PREVIOUS_CIPHERTEXT 2
    %if %2 > 0
        XOR_INPUT %1, %2 - 16
    %elif WIDTH == 64
        BROADCAST_BLOCK temp_a, [state]
        LOAD_INPUT temp_b, 0
        valignq temp_a, temp_b, temp_a, 6
        vpxor %1, %1, temp_a
    %else
        MOVE xmm2, [state]
        %if WIDTH == 32
            vinserti128 v2, v2, [in_], 1
        %endif
        OP pxor, %1, %1, v2
    %endif
%endmacro

%macro UNCHAIN_AND_STORE 1
    FOR_GROUPS %1, TRANSPOSE
    ; In place, the stores destroy the ciphertext, so all that needs it comes first.
    FOR_VECTORS %1, XOR_PREVIOUS_CIPHERTEXT
    lea rax, [count + count]
    MOVE xmm2, [in_ + 8 * rax - 16]
    MOVE [state], xmm2
    FOR_VECTORS %1, STORE_OUTPUT
%endmacro

%macro CBC_DECRYPT_PASS 1
    LOAD_GROUPS %1
    DECRYPT %1
    UNCHAIN_AND_STORE %1
%endmacro

BEGIN_KERNEL cbc_decrypt, 5, WIDE_ALIGNMENT
    %ifdef WIDE_GROUPS
        RUN_WIDE_PASSES UNCHAIN_AND_STORE
    %endif
    RUN_PASSES CBC_DECRYPT_PASS
END_KERNEL
