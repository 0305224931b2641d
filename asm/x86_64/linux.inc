; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; Linux's own ELF, with the macros of elf.inc. Kbuild passes on the kernel's configuration:
;
;     RETURN_THUNK        defined if returns must jump to the kernel's thunk
;     FUNCTION_PADDING    the one-byte NOPs that it may patch before each target of a call
;
; There are no unwind tables or notes: objtool derives the first, and objects to DWARF's.

%include "sysv.inc"

section .note.GNU-stack noalloc noexec nowrite progbits

%macro CONSTANTS 0
    section .rodata align=64
%endmacro

%macro PAD_FUNCTION 0
    times FUNCTION_PADDING nop
    align 64
%endmacro

%macro DECLARE_FUNCTION 1
    PAD_FUNCTION
    global %1:function hidden (%1.end - %1)
%endmacro

%macro DECLARE_SUBROUTINE 1
    PAD_FUNCTION
    static %1:function (%1.end - %1)
%endmacro

%undef RETURN
%macro RETURN 0
    %ifdef RETURN_THUNK
        extern __x86_return_thunk
        jmp __x86_return_thunk
    %else
        ret
        int3                            ; against speculation straight past the return
    %endif
%endmacro

%macro DESCRIBE_FRAME 2
%endmacro

%macro DESCRIBE_LEAF 2
%endmacro
