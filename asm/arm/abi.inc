// Entry, return and the general registers on 32-bit Arm. ../aarch64/abi.inc documents the macros.

    .syntax unified
    .arch armv7-a
    .fpu neon
    .arm
    .cfi_sections .debug_frame          // Arm's own unwind tables would tie the module to libgcc_s
    .section .note.GNU-stack, "", %progbits
    .text

#define LOCAL(name) .L##name

.macro GENERAL name, number
    WORD \name, \number
    WORD \name\()_32, \number
.endm

.macro WORD name, number
    .if \number == 13
        \name .req lr
    .else
        \name .req r\number
    .endif
.endm

.set POINTER_BYTES, 4

// The fifth and sixth arguments come on the stack.
.macro FUNCTION name, arguments, vectors, scratch
    .set .Lvectors, \vectors
    .set .Lscratch, \scratch
    .globl \name
    .hidden \name
    SUBROUTINE \name
    push {r4-r12, lr}                   // r12 keeps the stack aligned
    .cfi_adjust_cfa_offset 40
    .irp n, 4, 5, 6, 7, 8, 9, 10, 11
        .cfi_rel_offset r\n, 4 * (\n - 4)
    .endr
    .cfi_rel_offset lr, 36
    .if \arguments > 4
        ldr r4, [sp, #40]
    .endif
    .if \arguments > 5
        ldr r5, [sp, #44]
    .endif
    .if \vectors
        vpush {d8-d15}
        .cfi_adjust_cfa_offset 64
    .endif
    .if \scratch
        sub sp, sp, #\scratch
        .cfi_adjust_cfa_offset \scratch
    .endif
.endm

.macro END_FUNCTION name
    .irp n, 1, 2, 3
        mov r\n, #0
    .endr
    .if .Lvectors
        .irp n, 0, 1, 2, 3, 8, 9, 10, 11, 12, 13, 14, 15
            vmov.i32 q\n, #0
        .endr
    .endif
    .set .Loffset, 0
    .rept .Lscratch / 8
        .if .Lvectors
            vstr d0, [sp, #.Loffset]
        .else
            strd r2, r3, [sp, #.Loffset]
        .endif
        .set .Loffset, .Loffset + 8
    .endr
    .if .Lscratch
        add sp, sp, #.Lscratch
        .cfi_adjust_cfa_offset -.Lscratch
    .endif
    .if .Lvectors
        vpop {d8-d15}
        .cfi_adjust_cfa_offset -64
    .endif
    pop {r4-r12, lr}
    .cfi_adjust_cfa_offset -40
    .cfi_restore lr
    END_SUBROUTINE \name
.endm

.macro SUBROUTINE name
    .balign 16
    .type \name, %function
\name:
    .cfi_startproc
.endm

.macro END_SUBROUTINE name
    bx lr
    .cfi_endproc
    .size \name, . - \name
.endm

// The registers must be in ascending order.
.macro LOAD_SIX_WORDS pointer, a, b, c, d, e, f
    ldm \pointer!, {\a, \b, \c, \d, \e, \f}
.endm
