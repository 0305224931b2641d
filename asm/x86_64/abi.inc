; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; Entry and return. All that depends on the calling convention or on the object format is in one of
; the files included here.
;
; Between FUNCTION and END_FUNCTION, arguments are in the System V registers, and the code may use
; rax, rcx, rdx, rsi, rdi, r8 to r11, and the vector registers that it declared.

default rel

%define RETURN ret

%ifdef LINUX_KERNEL
    %include "linux.inc"
%elifidn __?OUTPUT_FORMAT?__, win64
    %include "coff.inc"
%elifidn __?OUTPUT_FORMAT?__, macho64
    %include "macho.inc"
%else
    %include "elf.inc"
%endif

; FUNCTION name, arguments, vector registers used, bytes of scratch space[, limit, other function]
;
; A call whose fourth argument is at most the limit goes to the other function instead.
; The scratch space is at rsp, aligned to 64 bytes. It and the registers may hold secrets:
; END_FUNCTION clears them.
%macro FUNCTION 4-6
    %xdefine FUNCTION_NAME %1
    %assign FUNCTION_VECTORS %3
    %assign FUNCTION_SCRATCH %4
    section .text
    align 64
    DECLARE_FUNCTION %1
%1:
    endbr64
    %if %0 == 6
        cmp FOURTH_ARGUMENT, %5
        jbe %6
    %endif
    ENTER_FRAME %2
    %if FUNCTION_SCRATCH > 0
        sub rsp, FUNCTION_SCRATCH
        and rsp, -64
    %endif
%endmacro

%macro END_FUNCTION 0
    %if FUNCTION_VECTORS > 0
        CLEAR_VECTORS FUNCTION_VECTORS, FUNCTION_SCRATCH
    %endif
    xor eax, eax
    xor ecx, ecx
    xor edx, edx
    xor r8d, r8d
    xor r9d, r9d
    xor r10d, r10d
    xor r11d, r11d
    LEAVE_FRAME
    RETURN
.end:
    DESCRIBE_FRAME FUNCTION_NAME, .end
%endmacro

; A piece of code that this file's functions share. It takes and returns values in their registers,
; and leaves the stack alone.
%macro SUBROUTINE 1
    %xdefine SUBROUTINE_NAME %1
    section .text
    align 64
    DECLARE_SUBROUTINE %1
%1:
%endmacro

%macro END_SUBROUTINE 0
    RETURN
.end:
    DESCRIBE_LEAF SUBROUTINE_NAME, .end
%endmacro
