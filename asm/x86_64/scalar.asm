; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; The serial kernels, in general registers. A round is three steps of five instructions, with a
; chain of three through them; rounds.inc explains the steps and the renaming of words.
;
;     rdi             key
;     rsi             out_, or the MAC
;     rdx             in_, until the rounds take it
;     r8d to r11d     x0 to x3, the block's words
;     eax, ecx, edx   the first operands of steps 0, 1 and 2; in decryption, eax is the chain

%include "abi.inc"
%include "key.inc"

%define key rdi
%define out_ rsi
%define in_ rdx
%define x0 r8d
%define x1 r9d
%define x2 r10d
%define x3 r11d

; ROUND number. Each step copies its first operand, to eax, ecx or edx, and overwrites its second.
; The twelve operations would fill four integer units for all three cycles of the chain, so their
; order matters: step 2, whose operands are the oldest, leads, and the rotations come last.
%macro ROUND 1
    %assign %%word 0
    %rep 4
        %assign %%register (%1 + %%word) & 3
        %xdefine w%[%%word] x%[%%register]
        %assign %%word %%word + 1
    %endrep
    mov edx, [key + KEY_WORD(%1, 4)]
    mov eax, [key + KEY_WORD(%1, 0)]
    xor w3, [key + KEY_WORD(%1, 5)]
    xor edx, w2
    mov ecx, [key + KEY_WORD(%1, 2)]
    xor w2, [key + KEY_WORD(%1, 3)]
    xor ecx, w1
    add w3, edx
    xor w1, [key + KEY_WORD(%1, 1)]
    xor eax, w0
    add w2, ecx
    ror w3, 3
    add w1, eax
    ror w2, 5
    rol w1, 9
%endmacro

; Unrolled: the processor is short of issue slots here, and a loop would take some.
%macro ENCRYPT 0
    %assign %%round 0
    %rep 32
        %if %%round == 24 || %%round == 28
            cmp dword [key + KEY_ROUNDS], %%round
            je %%done
        %endif
        ROUND %%round
        %assign %%round %%round + 1
    %endrep
%%done:
%endmacro

; UNDO_STEP round, step, rotation. eax is the difference of the step before, which still lacks its
; own key: the merged key applies that too, so that the chain has two instructions a step.
%macro UNDO_STEP 3
    %assign %%register (%1 + %2 + 1) & 3
    xor eax, [key + KEY_MERGED(%1, %2)]
    ror x%[%%register], %3
    sub x%[%%register], eax
    mov eax, x%[%%register]
    xor x%[%%register], [key + KEY_WORD(%1, 2 * %2 + 1)]
%endmacro

%macro DECRYPT 0
    mov eax, x3
    cmp dword [key + KEY_ROUNDS], 28
    jb %%rounds_24
    je %%rounds_28
    %assign %%round 32
    %rep 32
%%rounds_%[%%round]:
        %assign %%round %%round - 1
        UNDO_STEP %%round, 0, 9
        UNDO_STEP %%round, 1, 32 - 5
        UNDO_STEP %%round, 2, 32 - 3
    %endrep
%endmacro

%macro READ_BLOCK 2                     ; mnemonic, address
    %1 x0, [%2]
    %1 x1, [%2 + 4]
    %1 x2, [%2 + 8]
    %1 x3, [%2 + 12]
%endmacro

%macro WRITE_BLOCK 1
    mov [%1], x0
    mov [%1 + 4], x1
    mov [%1 + 8], x2
    mov [%1 + 12], x3
%endmacro

FUNCTION lea_scalar_encrypt_block, 3, 0, 0
    READ_BLOCK mov, in_
    ENCRYPT
    WRITE_BLOCK out_
END_FUNCTION

FUNCTION lea_scalar_decrypt_block, 3, 0, 0
    READ_BLOCK mov, in_
    DECRYPT
    WRITE_BLOCK out_
END_FUNCTION

; The rounds leave one register for the loop, so the rest is in the scratch space.
%define blocks rcx
%define saved_state [rsp]
%define out_end [rsp + 8]
%define in_minus_out [rsp + 16]

FUNCTION lea_scalar_cbc_encrypt, 5, 0, 24
    shl blocks, 4
    jz .return
    add blocks, out_
    mov out_end, blocks
    sub in_, out_
    mov in_minus_out, in_
    mov rax, r8
    mov saved_state, rax
    READ_BLOCK mov, rax
    align 32
.block:
    mov rax, in_minus_out
    READ_BLOCK xor, out_ + rax
    ENCRYPT
    WRITE_BLOCK out_
    add out_, 16
    cmp out_, out_end
    jb .block
    mov rax, saved_state
    WRITE_BLOCK rax
.return:
END_FUNCTION

%define position rsi
%define in_end [rsp + 8]

FUNCTION lea_scalar_cbc_mac, 4, 0, 16
    shl blocks, 4
    jz .return
    add blocks, in_
    mov in_end, blocks
    mov saved_state, out_
    READ_BLOCK mov, out_
    mov position, in_
    align 32
.block:
    READ_BLOCK xor, position
    ENCRYPT
    add position, 16
    cmp position, in_end
    jb .block
    mov rax, saved_state
    WRITE_BLOCK rax
.return:
END_FUNCTION
