; trampoline() loads every register from registers_before, the stack pointer too, calls
; trampoline_target, and stores every register in registers_after. It trusts none of them meanwhile.
; Its own convention is System V, even on Windows.

default rel
%ifnidn __?OUTPUT_FORMAT?__, win64
    section .note.GNU-stack noalloc noexec nowrite progbits
%endif

struc registers                         ; as in checked_call.c
    .vectors: resb 32 * 64
    .masks: resq 8
    .general: resq 16
    .flags: resq 1
    .mxcsr: resd 1
    .in_use: resd 1
endstruc

global registers_before, registers_after, trampoline_target, vector_bytes, reads_in_use
global trampoline, only_vzeroupper

section .bss align=64
registers_before: resb registers_size
registers_after: resb registers_size
trampoline_target: resq 1
own_stack: resq 1
vector_bytes: resd 1
reads_in_use: resd 1

%macro LOAD 3                           ; mnemonic, register, offset
    %1 %2, [registers_before + %3]
%endmacro

%macro STORE 3
    %1 [registers_after + %3], %2
%endmacro

%macro FOR_GENERAL 1
    MOVE_GENERAL %1, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
%endmacro

%macro MOVE_GENERAL 17
    %xdefine %%move %1
    %assign %%n 0
    %rep 16
        %rotate 1
        %%move mov, %1, registers.general + 8 * %%n
        %assign %%n %%n + 1
    %endrep
%endmacro

%macro MOVE_NUMBERED 6                  ; LOAD or STORE, mnemonic, prefix, count, offset, stride
    %assign %%n 0
    %rep %4
        %1 %2, %3%[%%n], %5 + %6 * %%n
        %assign %%n %%n + 1
    %endrep
%endmacro

%macro FOR_VECTORS 1
    cmp dword [vector_bytes], 32
    ja %%avx512
    je %%avx
    MOVE_NUMBERED %1, movdqu, xmm, 16, registers.vectors, 64
    jmp %%done
%%avx:
    MOVE_NUMBERED %1, vmovdqu, ymm, 16, registers.vectors, 64
    jmp %%done
%%avx512:
    MOVE_NUMBERED %1, vmovdqu64, zmm, 32, registers.vectors, 64
    MOVE_NUMBERED %1, kmovq, k, 8, registers.masks, 8
%%done:
%endmacro

section .text
trampoline:
    push rbx
    push rbp
    push r12
    push r13
    push r14
    push r15
    mov [own_stack], rsp
    stmxcsr [registers_before + registers.mxcsr]
    FOR_VECTORS LOAD
    FOR_GENERAL LOAD

    call [trampoline_target]

    FOR_GENERAL STORE
    mov rsp, [own_stack]
    pushfq
    pop qword [registers_after + registers.flags]
    cld
    stmxcsr [registers_after + registers.mxcsr]
    cmp dword [reads_in_use], 0
    je .vectors
    mov ecx, 1
    xgetbv
    mov [registers_after + registers.in_use], eax
.vectors:
    FOR_VECTORS STORE
    pop r15
    pop r14
    pop r13
    pop r12
    pop rbp
    pop rbx
    cmp dword [vector_bytes], 16
    jne only_vzeroupper
    ret

only_vzeroupper:
    vzeroupper
    ret
