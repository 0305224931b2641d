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

%macro STEP 3                           ; round, step, left rotation
    %assign %%first (%1 + %2) & 3
    %assign %%second (%%first + 1) & 3
    mov eax, [key + KEY_WORD(%1, 2 * %2)]
    xor x%[%%second], [key + KEY_WORD(%1, 2 * %2 + 1)]
    xor eax, x%[%%first]
    add x%[%%second], eax
    rol x%[%%second], %3
%endmacro

; Unrolled: the processor is short of issue slots here, and a loop would take some.
%macro ENCRYPT 0
    %assign %%round 0
    %rep 32
        %if %%round == 24 || %%round == 28
            cmp dword [key + KEY_ROUNDS], %%round
            je %%done
        %endif
        STEP %%round, 2, 32 - 3
        STEP %%round, 1, 32 - 5
        STEP %%round, 0, 9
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

FUNCTION lea_scalar_encrypt_block, 0, 0
    READ_BLOCK mov, in_
    ENCRYPT
    WRITE_BLOCK out_
END_FUNCTION

%define blocks rcx
%define saved_state [rsp]

FUNCTION lea_scalar_cbc_encrypt, 0, 8
    test blocks, blocks
    jz .return
    mov rax, r8
    mov saved_state, rax
    READ_BLOCK mov, rax
    align 32
.block:
    READ_BLOCK xor, in_
    ENCRYPT
    WRITE_BLOCK out_
    add in_, 16
    add out_, 16
    dec blocks
    jnz .block
    mov rax, saved_state
    WRITE_BLOCK rax
.return:
END_FUNCTION
