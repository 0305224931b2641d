; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; CTR with a 32-bit counter. The counter blocks are built as groups, so only the output is
; transposed.
;
; Only X3 differs from block to block, and it takes four rounds to spread to every operand. Until
; then, three steps have two operands that are the same for all blocks, and six have one. That part
; is done once a call, in scalar code, which saves a pass 5% of LEA-128's instructions.
;
;     r11d            counter: that of the next pass's first block, in the processor's byte order
;     eax, r9d, r10d  before the first pass, the three fixed words, with r11d as scratch
;     v0              key_a: at the start of a pass, the counter in every lane
;     v1              key_b: in a half-fixed step, the fixed operand

%define counter r11d

; The six fixed operands, their round keys applied, in the scratch space: FIXED_<round>_<step>.
%define FIXED_0_2 0
%define FIXED_1_1 4
%define FIXED_1_2 8
%define FIXED_2_0 12
%define FIXED_2_2 16
%define FIXED_3_2 20

CONSTANTS
align VECTOR_BYTES
ctr_offsets:
    %assign element 0
    %rep GROUPS * LANES
        dd element / LANES * LANES + BLOCK_OF(element & (LANES - 1))
        %assign element element + 1
    %endrep
%if VECTOR_BYTES > 16
ctr_byte_swap:
    times VECTOR_BLOCKS db 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12
%endif

; SAVE_FIXED slot, word, round, key index. Changes r11.
%macro SAVE_FIXED 4
    mov r11d, [key + KEY_WORD(%3, %4)]
    xor r11d, %2
    mov [rsp + %1], r11d
%endmacro

; FIXED_STEP second, first, round, step: a whole step, into its second operand. Changes r11.
%macro FIXED_STEP 4
    mov r11d, [key + KEY_WORD(%3, 2 * %4)]
    xor r11d, %2
    xor %1, [key + KEY_WORD(%3, 2 * %4 + 1)]
    add %1, r11d
    rol %1, ROTATION_%4
%endmacro

%macro PREPARE_FIXED_OPERANDS 0
    mov eax, [state]
    mov r9d, [state + 4]
    mov r10d, [state + 8]
    SAVE_FIXED FIXED_0_2, r10d, 0, 4
    FIXED_STEP r10d, r9d, 0, 1          ; round 1 has X0 in r9d, X1 in r10d and X3 in eax
    FIXED_STEP r9d, eax, 0, 0
    SAVE_FIXED FIXED_1_2, eax, 1, 5
    SAVE_FIXED FIXED_1_1, r10d, 1, 2
    FIXED_STEP r10d, r9d, 1, 0          ; round 2 has X0 in r10d and X3 in r9d
    SAVE_FIXED FIXED_2_2, r9d, 2, 5
    SAVE_FIXED FIXED_2_0, r10d, 2, 0
    SAVE_FIXED FIXED_3_2, r10d, 3, 5    ; round 3 has X3 in r10d
%endmacro

; Sets x3 from the counter in key_a.
%macro COUNT_BLOCKS 0
    OP paddd, x3, key_a, [ctr_offsets + GROUP * VECTOR_BYTES]
    %if VECTOR_BYTES == 16
        pshuflw x3, x3, 0xb1
        pshufhw x3, x3, 0xb1
        OP psrlw, temp_a, x3, 8
        OP psllw, x3, x3, 8
        OP por, x3, x3, temp_a
    %else
        vpshufb x3, x3, [ctr_byte_swap]
    %endif
%endmacro

%macro ADD_FIXED 2
    OP pxor, x%1, x%2, key_a
    OP paddd, x%1, x%1, key_b
%endmacro

; HALF_FIXED_STEP groups, round, step, which operand varies (0 for the first)
%macro HALF_FIXED_STEP 4
    %assign %%varying (%2 + %3 + %4) & 3
    %assign %%result (%2 + %3 + 1) & 3
    BROADCAST_WORD key_a, key, KEY_WORD(%2, 2 * %3 + %4)
    BROADCAST_WORD key_b, rsp, FIXED_%2_%3
    FOR_GROUPS %1, ADD_FIXED, %[%%result], %[%%varying]
    FOR_GROUPS %1, ROTATE_WORD, %[%%result], ROTATION_%3
%endmacro

%macro XOR_AND_STORE 2
    XOR_INPUT %1, %2
    STORE_OUTPUT %1, %2
%endmacro

%macro CTR_PASS 1
    PLAIN movd, xmm0, counter
    %if VECTOR_BYTES == 16
        pshufd key_a, xmm0, 0
    %else
        vpbroadcastd key_a, xmm0
    %endif
    add counter, %1 * LANES
    FOR_GROUPS %1, COUNT_BLOCKS
    HALF_FIXED_STEP %1, 0, 2, 1
    HALF_FIXED_STEP %1, 1, 2, 0
    HALF_FIXED_STEP %1, 1, 1, 1
    HALF_FIXED_STEP %1, 2, 2, 0
    ENCRYPT_STEP %1, key, 2, 1
    HALF_FIXED_STEP %1, 2, 0, 1
    HALF_FIXED_STEP %1, 3, 2, 0
    ENCRYPT_STEP %1, key, 3, 1
    ENCRYPT_STEP %1, key, 3, 0
    ENCRYPT %1, 4
    FOR_GROUPS %1, TRANSPOSE
    FOR_VECTORS %1, XOR_AND_STORE
%endmacro

BEGIN_KERNEL ctr32, 5, 64
    PREPARE_FIXED_OPERANDS
    mov counter, [state + 12]
    bswap counter
    lea eax, [r11 + blocks]
    bswap eax
    mov [state + 12], eax
    RUN_PASSES CTR_PASS
END_KERNEL
