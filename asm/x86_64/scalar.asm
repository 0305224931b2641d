; The serial kernels, in general registers. A round is three steps of five instructions, with a
; chain of three through them; rounds.inc explains the steps and the renaming of words.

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
