; CTR kernels that each do one thing wrong, around a call to a sound one. test/support/checker.py
; lists what the checker must say of each.

default rel

; STACK_SIZE is trial.c's, and CALLERS_FRAME is the lowest offset from rsp that isn't the kernel's.
%ifidn __?OUTPUT_FORMAT?__, win64
    %define STACK_SIZE 12288
    %define CALLERS_FRAME 56
    %define key r11
    %define out_ r10
    %macro CALL_SOUND_KERNEL 0
        push rcx
        push rdx
        push r8
        push r9
        push qword [rsp + 72]
        sub rsp, 32
        call lea_sse2_ctr32
        add rsp, 40
        pop rcx
        pop rdx
        pop out_
        pop key
        mov r8, [rsp + 40]
    %endmacro
%else
    section .note.GNU-stack noalloc noexec nowrite progbits
    %define STACK_SIZE 8192
    %define CALLERS_FRAME 8
    %define key rdi
    %define out_ rsi
    %macro CALL_SOUND_KERNEL 0
        push rbp
        mov rbp, rsp
        push rdi
        push rsi
        push rdx
        push rcx
        push r8
        push r9
        call lea_sse2_ctr32
        pop r9
        pop r8
        pop rcx
        pop rdx
        pop rsi
        pop rdi
        pop rbp
    %endmacro
%endif

extern lea_sse2_ctr32
global faults

section .data align=8
faults:

; FAULT name ... END_FAULT. What is between runs after the sound kernel, unless there are no blocks.
; It has the text's length in rcx, and the other arguments in key, out_, rdx and r8.
%macro FAULT 1
    %defstr %%text %1
    section .rodata
%%name: db %%text, 0
    section .data
    dq %%name, %1
    section .text
%1:
    CALL_SOUND_KERNEL
    shl rcx, 4
    jz .return
%endmacro

%macro END_FAULT 0
.return:
    ret
%endmacro

; FAULTY name, instruction
%macro FAULTY 2+
    FAULT %1
    %2
    END_FAULT
%endmacro

FAULTY none, nop
FAULTY wrong_output, xor byte [out_ + rcx - 1], 1
FAULTY wrong_state, dec byte [r8 + 15]
FAULTY changes_key, not byte [key]
FAULTY reads_past_input, cmp byte [rdx + rcx], 0
FAULTY reads_before_input, cmp byte [rdx - 1], 0
FAULTY reads_past_state, cmp byte [r8 + 16], 0
FAULTY reads_before_key, cmp byte [key - 1], 0
FAULTY writes_past_output, mov byte [out_ + rcx], 0
FAULTY needs_alignment, pand xmm0, [out_]
FAULTY clobbers_register, mov r13d, r13d
FAULTY moves_stack, ret 8
FAULTY overflows_stack, mov byte [rsp - STACK_SIZE + CALLERS_FRAME - 8], 0
FAULTY sets_direction, std
FAULTY reads_unset_register, xor [out_], ebx
FAULTY secret_in_register, mov r10, [key]
FAULTY secret_in_vector, movups xmm5, [key]
FAULTY no_vzeroupper, vpxor ymm0, ymm0, ymm0
FAULTY secret_in_zmm31, vmovdqu32 zmm31, [key]
FAULTY secret_in_mask, kmovw k5, [key]

FAULT damages_stack                     ; only where no fence would stop it
    test out_, 15
    jz .return
    mov byte [rsp + CALLERS_FRAME], 0
END_FAULT

FAULT secret_on_stack
    push qword [key]
    add rsp, 8
END_FAULT

FAULT wrong_in_place
    cmp out_, rdx
    jne .return
    not byte [out_]
END_FAULT

FAULT carries_out_of_counter
    mov eax, [r8 + 12]
    bswap eax
    shr ecx, 4
    cmp eax, ecx
    adc byte [r8 + 11], 0
    xor eax, eax
END_FAULT

FAULT mask_too_wide                     ; the last block, and one word more
    mov eax, 0x1f
    kmovw k1, eax
    vmovdqu32 zmm16{k1}{z}, [rdx + rcx - 16]
END_FAULT

%ifidn __?OUTPUT_FORMAT?__, win64
    FAULTY clobbers_rsi, xor esi, esi
    FAULTY clobbers_rdi, xor edi, edi
    FAULTY clears_xmm6, pxor xmm6, xmm6
    FAULTY clobbers_xmm15, movlhps xmm15, xmm15
%endif

section .data
    dq 0, 0
