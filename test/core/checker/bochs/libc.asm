; As much of a C library as lea_core and the checker call, hardened builds included. It is assembly
; so that no compiler turns a loop here into a call to itself.

section .note.GNU-stack noalloc noexec nowrite progbits

global memcpy, memset, memcmp, bcmp, strcmp, __memcpy_chk, __memset_chk, __stack_chk_fail

section .text

; Bochs takes as long to move a word as a byte.
%macro REPEAT 1
    mov rcx, rdx
    shr rcx, 3
    rep %1q
    mov ecx, edx
    and ecx, 7
    rep %1b
%endmacro

__memcpy_chk:
memcpy:
    mov rax, rdi
    REPEAT movs
    ret

__memset_chk:
memset:
    mov r8, rdi
    movzx esi, sil
    mov rax, 0x0101010101010101
    imul rax, rsi
    REPEAT stos
    mov rax, r8
    ret

; These three tell only whether their operands differ, which is all that their callers ask.
bcmp:
memcmp:
    xor eax, eax
    mov rcx, rdx
    shr rcx, 3
    cmp eax, eax
    repe cmpsq
    jne .done
    mov ecx, edx
    and ecx, 7
    repe cmpsb
.done:
    setne al
    ret

strcmp:
    xor eax, eax
.next:
    cmpsb
    jne .done
    cmp byte [rsi - 1], 0
    jne .next
.done:
    setne al
    ret

__stack_chk_fail:
    ud2
