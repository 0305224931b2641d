; Mach-O, with the macros of elf.inc. NASM's --gprefix gives names the underscore that C's have.
;
; There are no unwind tables: macOS follows rbp for a backtrace, and no exception crosses a kernel.

%include "sysv.inc"

section .text align=64
section .rodata align=64

%macro CONSTANTS 0
    section .rodata
    align 64, db 0
%endmacro

%macro DECLARE_FUNCTION 1
    global %1:private_extern
%endmacro

%macro DECLARE_SUBROUTINE 1
    static %1
%endmacro

%macro DESCRIBE_FRAME 2
%endmacro

%macro DESCRIBE_LEAF 2
%endmacro
