; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; LEA's rounds on groups of blocks.
;
; A group is four registers, x0 to x3, each with the same word of LANES blocks. Several groups go
; through the rounds together, because one alone would leave the vector units waiting for results.
;
; A round is three steps, each of which makes a new word from two old ones:
;
;     X0' = ((X0 ^ K0) + (X1 ^ K1)) <<< 9
;     X1' = ((X1 ^ K2) + (X2 ^ K3)) >>> 5
;     X2' = ((X2 ^ K4) + (X3 ^ K5)) >>> 3
;     X3' = X0
;
; Each result overwrites its second operand, so words are renamed and never moved. After four
; rounds every word is back in its own register, and all three key sizes have a multiple of four.
;
;     rdi         key
;     rax         encrypting, the address of these four rounds' keys; decrypting, their offset
;     r10         encrypting, the end of the keys
;     v0, v1      key_a and key_b: a step's two keys
;     v2, v3      temp_a, for a keyed operand, and temp_b, for a rotation
;     v4 and up   the groups

%assign LANES VECTOR_BYTES / 4
%assign GROUP_BYTES 4 * VECTOR_BYTES
%assign VECTORS_USED 4 + 4 * GROUPS

%define key_a v0
%define key_b v1
%define temp_a v2
%define temp_b v3

; The left rotation of each step.
%define ROTATION_0 9
%define ROTATION_1 (32 - 5)
%define ROTATION_2 (32 - 3)

; SELECT_GROUP number: sets GROUP and x0 to x3.
%macro SELECT_GROUP 1
    %assign GROUP %1
    %assign %%word 0
    %rep 4
        %assign %%register 4 + 4 * GROUP + %%word
        %xdefine x%[%%word] v%[%%register]
        %assign %%word %%word + 1
    %endrep
%endmacro

; FOR_GROUPS count, macro[, arguments]: runs the macro with each group selected.
%macro FOR_GROUPS 2-3+
    %assign %%group 0
    %rep %1
        SELECT_GROUP %%group
        %2 %3
        %assign %%group %%group + 1
    %endrep
%endmacro

; Turns four vectors of blocks into a group, or back. It works within 128-bit lanes, so element e of
; a word belongs to block BLOCK_OF(e).
%define BLOCK_OF(element) (((element) & 3) * VECTOR_BLOCKS + (element) / 4)
%macro TRANSPOSE 0-4 x0, x1, x2, x3
    OP punpckhdq, temp_a, %1, %2
    OP punpckldq, %1, %1, %2
    OP punpckhdq, temp_b, %3, %4
    OP punpckldq, %3, %3, %4
    OP punpckhqdq, %2, %1, %3
    OP punpcklqdq, %1, %1, %3
    OP punpckhqdq, %4, temp_a, temp_b
    OP punpcklqdq, %3, temp_a, temp_b
%endmacro

; The pieces of a step. Their arguments are word numbers.
%macro XOR_KEY_B 1
    OP pxor, x%1, x%1, key_b
%endmacro

%macro COMBINE_KEYED 3                  ; mnemonic, result, operand
    OP pxor, temp_a, x%3, key_a
    OP %1, x%2, x%2, temp_a
%endmacro

%macro ROTATE_WORD 2
    ROTATE_LEFT x%1, %2, temp_b
%endmacro

%macro MAKE_WORD 3                      ; second operand, first operand, rotation
    XOR_KEY_B %1
    COMBINE_KEYED paddd, %1, %2
    ROTATE_WORD %1, %3
%endmacro

; ENCRYPT_STEP groups, keys, round, step. `keys` is the register that points at round 0.
%macro ENCRYPT_STEP 4
    %assign %%first (%3 + %4) & 3
    %assign %%second (%%first + 1) & 3
    BROADCAST_WORD key_a, %2, KEY_WORD(%3, 2 * %4)
    BROADCAST_WORD key_b, %2, KEY_WORD(%3, 2 * %4 + 1)
    FOR_GROUPS %1, MAKE_WORD, %[%%second], %[%%first], ROTATION_%4
%endmacro

; Encrypts from the round that rax points at to the last. Changes r10.
%macro DEFINE_ENCRYPT_ROUNDS 1
SUBROUTINE KERNEL(encrypt_rounds_%1)
    imul r10d, [key + KEY_ROUNDS], ROUND_BYTES
    add r10, key
.four_rounds:
    %assign %%round 0
    %rep 4
        ENCRYPT_STEP %1, rax, %%round, 2
        ENCRYPT_STEP %1, rax, %%round, 1
        ENCRYPT_STEP %1, rax, %%round, 0
        %assign %%round %%round + 1
    %endrep
    add rax, 4 * ROUND_BYTES
    cmp rax, r10
    jb .four_rounds
END_SUBROUTINE
%endmacro

; Decryption undoes the steps one after another, each from the result of the one before:
;
;     X1 = ((X0' >>> 9) - (X0 ^ K0)) ^ K1, then X2 = ((X1' <<< 5) - (X1 ^ K2)) ^ K3, and so on.
;
; That chain sets the pace, so it is kept short. A step takes the difference before it as it is, and
; applies both XORs with one merged key. Two steps later, off the chain, the difference gets its own
; XOR, and is rotated for the step that overwrites it two steps after that.
;
; Within four rounds, step n (0 to 11) overwrites word n mod 4. Steps from 12 are the next four's.
; rax is the offset in `merged` of the lowest of the four rounds.
%define ROUND_OF(n) (3 - (n) / 3)

%macro DECRYPT_ROTATE 2                 ; groups, n
    %assign %%word %2 & 3
    %assign %%step %2 % 3
    FOR_GROUPS %1, ROTATE_WORD, %[%%word], 32 - ROTATION_%[%%step]
%endmacro

%macro DECRYPT_SUBTRACT 2
    %assign %%word %2 & 3
    %assign %%before (%2 + 3) & 3
    BROADCAST_WORD key_a, key + rax, KEY_MERGED(ROUND_OF(%2), %2 % 3)
    FOR_GROUPS %1, COMBINE_KEYED, psubd, %[%%word], %[%%before]
%endmacro

%macro DECRYPT_FINISH 2
    %assign %%word %2 & 3
    BROADCAST_WORD key_b, key + 2 * rax, KEY_WORD(ROUND_OF(%2), 2 * (%2 % 3) + 1)
    FOR_GROUPS %1, XOR_KEY_B, %[%%word]
%endmacro

%macro DECRYPT_STEP 2
    %assign %%behind %2 - 2
    %assign %%ahead %2 + 2
    DECRYPT_SUBTRACT %1, %2
    DECRYPT_FINISH %1, %%behind
    DECRYPT_ROTATE %1, %%ahead
%endmacro

%macro FOR_STEPS 4                      ; first, last, macro, groups
    %assign %%n %1
    %rep %2 - %1 + 1
        %3 %4, %%n
        %assign %%n %%n + 1
    %endrep
%endmacro

; Decrypts through all the rounds. Changes rax.
%macro DEFINE_DECRYPT_ROUNDS 1
SUBROUTINE KERNEL(decrypt_rounds_%1)
    imul eax, [key + KEY_ROUNDS], MERGED_BYTES
    sub eax, 4 * MERGED_BYTES
    DECRYPT_ROTATE %1, 0
    DECRYPT_ROTATE %1, 1
    DECRYPT_SUBTRACT %1, 0
    DECRYPT_ROTATE %1, 2
    DECRYPT_SUBTRACT %1, 1
    DECRYPT_ROTATE %1, 3
    jmp .step_2
.step_10:
    FOR_STEPS 10, 13, DECRYPT_STEP, %1
    sub eax, 4 * MERGED_BYTES
.step_2:
    FOR_STEPS 2, 9, DECRYPT_STEP, %1
    test eax, eax
    jnz .step_10
    FOR_STEPS 10, 11, DECRYPT_SUBTRACT, %1
    FOR_STEPS 8, 11, DECRYPT_FINISH, %1
END_SUBROUTINE
%endmacro

; ENCRYPT groups[, rounds already done] and DECRYPT groups: the calls that the modes make.
%macro ENCRYPT 1-2 0
    lea rax, [key + %2 * ROUND_BYTES]
    call KERNEL(encrypt_rounds_%1)
%endmacro

%macro DECRYPT 1
    call KERNEL(decrypt_rounds_%1)
%endmacro

%assign groups 1
%rep GROUPS
    DEFINE_ENCRYPT_ROUNDS %[groups]
    DEFINE_DECRYPT_ROUNDS %[groups]
    %assign groups groups + 1
%endrep
