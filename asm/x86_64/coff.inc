; COFF and Microsoft's convention: symbols, frames and unwind tables, with the macros of elf.inc.
;
; Here rsi, rdi and xmm6 to xmm15 belong to the caller. A frame, from the top:
;
;     rbp + 48    the fifth and sixth arguments
;     rbp         the caller's rbp
;     rbp - 16    its rsi and rdi
;     below       those of its xmm6 to xmm15 that the function uses, the lowest last
;     rsp         the scratch space

section .text code align=32
section .rdata rdata align=64
section .pdata rdata align=4
section .xdata rdata align=4

%macro CONSTANTS 0
    section .rdata
    align 64, db 0
%endmacro

%macro DECLARE_FUNCTION 1
    global %1
%endmacro

%macro DECLARE_SUBROUTINE 1
    static %1
%endmacro

%define FOURTH_ARGUMENT r9
%define PAGE_BYTES 4096

; Offsets from the bottom of the saved registers, as the unwind codes give them.
%define SAVED_VECTOR(n) (16 * ((n) - 6))
%define SAVED_RSI (SAVED_BYTES - 16)
%define SAVED_RDI (SAVED_BYTES - 8)
%define SAVED(offset) [rbp - SAVED_BYTES + offset]

; ENTER_FRAME arguments: moves them to the System V registers.
%macro ENTER_FRAME 1
    %assign %%used FUNCTION_VECTORS > 16 ? 16 : FUNCTION_VECTORS
    %assign SAVED_VECTORS %%used > 6 ? %%used - 6 : 0
    %assign SAVED_BYTES 16 * SAVED_VECTORS + 16
    %if SAVED_BYTES + FUNCTION_SCRATCH + 64 >= PAGE_BYTES
        %error "this frame could step over the stack's guard page, and needs a probe"
    %endif
    push rbp
.pushed:
    sub rsp, SAVED_BYTES
.allocated:
    lea rbp, [rsp + SAVED_BYTES]
.framed:
    mov SAVED(SAVED_RSI), rsi
    mov SAVED(SAVED_RDI), rdi
    %assign %%n 6
    %rep SAVED_VECTORS
        PLAIN movdqa, SAVED(SAVED_VECTOR(%%n)), xmm%[%%n]
        %assign %%n %%n + 1
    %endrep
.saved:
    mov rdi, rcx
    mov rsi, rdx
    %if %1 >= 3
        mov rdx, r8
    %endif
    %if %1 >= 4
        mov rcx, r9
    %endif
    %if %1 >= 5
        mov r8, [rbp + 48]
    %endif
    %if %1 >= 6
        mov r9, [rbp + 56]
    %endif
%endmacro

; The caller may have had secrets in its registers, so their copies are wiped too. By now rax is
; zero, and so is xmm0 if the function uses vectors.
%macro LEAVE_FRAME 0
    mov rsi, SAVED(SAVED_RSI)
    mov rdi, SAVED(SAVED_RDI)
    %assign %%n 6
    %rep SAVED_VECTORS
        PLAIN movdqa, xmm%[%%n], SAVED(SAVED_VECTOR(%%n))
        %assign %%n %%n + 1
    %endrep
.restored:
    mov SAVED(SAVED_RSI), rax
    mov SAVED(SAVED_RDI), rax
    %assign %%n 6
    %rep SAVED_VECTORS
        PLAIN movdqa, SAVED(SAVED_VECTOR(%%n)), xmm0
        %assign %%n %%n + 1
    %endrep
    lea rsp, [rbp]                      ; the unwinder knows an epilogue by these very instructions
    pop rbp
%endmacro

%define UWOP_PUSH_NONVOL 0
%define UWOP_ALLOC_LARGE 1
%define UWOP_ALLOC_SMALL 2
%define UWOP_SET_FPREG 3
%define UWOP_SAVE_NONVOL 4
%define UWOP_SAVE_XMM128 8
%define UW_RBP 5
%define UW_RSI 6
%define UW_RDI 7

; BEGIN_UNWIND_ENTRY start, end of the code, bytes of prologue, rbp's height, end of the entry
%macro BEGIN_UNWIND_ENTRY 5
    section .pdata
    dd %1 wrt ..imagebase, %2 wrt ..imagebase, %%info wrt ..imagebase
    section .xdata
%%info:
    db 1, %3, (%5 - %%codes) / 2        ; version, and the number of 16-bit slots
    db UW_RBP | %4
%%codes:
%endmacro

%macro END_UNWIND_ENTRY 1
%1:
    align 4, db 0
    section .text
%endmacro

; UNWIND_CODE offset from which it holds, operation, its operand[, a second slot]. Latest first.
%macro UNWIND_CODE 3-4
    db %1, %2 | (%3) << 4
    %if %0 == 4
        dw %4
    %endif
%endmacro

; DESCRIBE_FRAME start, end. Once the saved copies are being wiped the unwinder must not read them,
; so the function's last instructions have an entry of their own.
%macro DESCRIBE_FRAME 2
    BEGIN_UNWIND_ENTRY %1, .restored, .saved - %1, SAVED_BYTES, %%body_end
    %assign %%n 6 + SAVED_VECTORS
    %rep SAVED_VECTORS
        %assign %%n %%n - 1
        UNWIND_CODE .saved - %1, UWOP_SAVE_XMM128, %%n, SAVED_VECTOR(%%n) / 16
    %endrep
    UNWIND_CODE .saved - %1, UWOP_SAVE_NONVOL, UW_RDI, SAVED_RDI / 8
    UNWIND_CODE .saved - %1, UWOP_SAVE_NONVOL, UW_RSI, SAVED_RSI / 8
    UNWIND_CODE .framed - %1, UWOP_SET_FPREG, 0
    %if SAVED_BYTES > 128
        UNWIND_CODE .allocated - %1, UWOP_ALLOC_LARGE, 0, SAVED_BYTES / 8
    %else
        UNWIND_CODE .allocated - %1, UWOP_ALLOC_SMALL, SAVED_BYTES / 8 - 1
    %endif
    UNWIND_CODE .pushed - %1, UWOP_PUSH_NONVOL, UW_RBP
    END_UNWIND_ENTRY %%body_end

    BEGIN_UNWIND_ENTRY .restored, %2, 0, 0, %%tail_end
    UNWIND_CODE 0, UWOP_SET_FPREG, 0
    UNWIND_CODE 0, UWOP_PUSH_NONVOL, UW_RBP
    END_UNWIND_ENTRY %%tail_end
%endmacro

; DESCRIBE_LEAF start, end. Code without an entry is taken to have its return address at rsp. The
; registers that it changes are restored from the frame of the function that called it.
%macro DESCRIBE_LEAF 2
%endmacro
