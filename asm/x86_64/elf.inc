; ELF: symbols, notes and unwind tables. NASM has no directives for the last, so they are data.

%include "sysv.inc"

section .note.GNU-stack noalloc noexec nowrite progbits

; The linker marks the module as fit for CET only if every object says so.
section .note.gnu.property note alloc noexec nowrite align=8
    dd 4, 16, 5                         ; name size, data size, NT_GNU_PROPERTY_TYPE_0
    db "GNU", 0
    dd 0xc0000002, 4, 3, 0              ; GNU_PROPERTY_X86_FEATURE_1_AND: IBT and SHSTK

%macro CONSTANTS 0
    section .rodata align=64
%endmacro

%macro DECLARE_FUNCTION 1
    global %1:function hidden (%1.end - %1)
%endmacro

%macro DECLARE_SUBROUTINE 1
    static %1:function (%1.end - %1)
%endmacro

%define DW_CFA_advance_loc4 0x04
%define DW_CFA_def_cfa 0x0c
%define DW_CFA_def_cfa_register 0x0d
%define DW_CFA_def_cfa_offset 0x0e
%define DW_CFA_offset 0x80
%define DW_CFA_restore 0xc0
%define DW_RBP 6
%define DW_RSP 7
%define DW_RIP 16

section .eh_frame progbits alloc noexec nowrite align=8
..@common_entry:
    dd ..@common_end - $ - 4, 0
    db 1, "zR", 0                       ; version and augmentation
    db 1, 0x78, DW_RIP                  ; code unit 1, data unit -8, the return address's column
    db 1, 0x1b                          ; addresses are 32-bit and relative
    db DW_CFA_def_cfa, DW_RSP, 8        ; the state after a call
    db DW_CFA_offset + DW_RIP, 1
    align 8, db 0
..@common_end:

; BEGIN_UNWIND_ENTRY start, end of the code, end of the entry
%macro BEGIN_UNWIND_ENTRY 3
    section .eh_frame
    dd %3 - $ - 4
    dd $ - ..@common_entry
    dd %1 - $
    dd %2 - %1
    db 0
%endmacro

%macro END_UNWIND_ENTRY 1
    align 8, db 0
%1:
    section .text
%endmacro

%macro UNWIND_ADVANCE 1
    db DW_CFA_advance_loc4
    dd %1
%endmacro

; DESCRIBE_FRAME start, end
%macro DESCRIBE_FRAME 2
    BEGIN_UNWIND_ENTRY %1, %2, %%end
    UNWIND_ADVANCE .pushed - %1
    db DW_CFA_def_cfa_offset, 16, DW_CFA_offset + DW_RBP, 2
    UNWIND_ADVANCE .framed - .pushed
    db DW_CFA_def_cfa_register, DW_RBP
    UNWIND_ADVANCE .left - .framed
    db DW_CFA_def_cfa, DW_RSP, 8, DW_CFA_restore + DW_RBP
    END_UNWIND_ENTRY %%end
%endmacro

; DESCRIBE_LEAF start, end
%macro DESCRIBE_LEAF 2
    BEGIN_UNWIND_ENTRY %1, %2, %%end
    END_UNWIND_ENTRY %%end
%endmacro
