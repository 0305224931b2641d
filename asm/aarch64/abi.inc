// SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
// Entry, return and the general registers on AArch64. ../arm/abi.inc has the same names.

#ifdef __APPLE__
#include "macho.inc"
#else
#include "elf.inc"
#endif

    .text

// GENERAL name, number: names one of the registers 0 to 13, and name_32 its low word.
.macro GENERAL name, number
    \name .req x\number
    WORD \name\()_32, \number
.endm

.macro WORD name, number
    \name .req w\number
.endm

.set POINTER_BYTES, 8

// FUNCTION name, arguments, whether it uses vectors, scratch bytes at sp (a multiple of 16)
//
// Its arguments are in the registers 0 to 5, and it may use all that have names. They and the
// scratch space may hold secrets: END_FUNCTION clears them. The hints do nothing on older cores.
.macro FUNCTION name, arguments, vectors, scratch
    .set .Lvectors, \vectors
    .set .Lscratch, \scratch
    .set .Lframe, 16 + 64 * \vectors
    EXPORT \name
    SUBROUTINE \name
    hint #34                            // bti c
    hint #25                            // paciasp
    .cfi_negate_ra_state
    stp x29, x30, [sp, #-.Lframe]!
    mov x29, sp
    .cfi_def_cfa x29, .Lframe
    .cfi_offset x29, -.Lframe
    .cfi_offset x30, 8 - .Lframe
    .if \vectors
        CALLEE_SAVED_VECTORS stp
        .irp n, 8, 9, 10, 11, 12, 13, 14, 15
            .cfi_offset d\n, 8 * (\n - 16)
        .endr
    .endif
    .if \scratch
        sub sp, sp, #\scratch
    .endif
.endm

.macro CALLEE_SAVED_VECTORS mnemonic
    \mnemonic d8, d9, [x29, #16]
    \mnemonic d10, d11, [x29, #32]
    \mnemonic d12, d13, [x29, #48]
    \mnemonic d14, d15, [x29, #64]
.endm

.macro CLEAR_VECTOR register
    movi \register\().2d, #0
.endm

.macro END_FUNCTION name
    .if .Lvectors
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
            CLEAR_VECTOR v\n
        .endr
        CALLEE_SAVED_VECTORS ldp        // which also clears their upper halves
    .endif
    .irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
        mov x\n, #0
    .endr
    .set .Loffset, 0
    .rept .Lscratch / 32 * .Lvectors
        stp q0, q0, [sp, #.Loffset]
        .set .Loffset, .Loffset + 32
    .endr
    .rept (.Lscratch - .Loffset) / 16
        stp xzr, xzr, [sp, #.Loffset]
        .set .Loffset, .Loffset + 16
    .endr
    mov sp, x29
    ldp x29, x30, [sp], #.Lframe
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    hint #29                            // autiasp
    .cfi_negate_ra_state
    END_SUBROUTINE \name
.endm

// A piece of code that a file's functions share. It works in their registers, and calls nothing.
.macro SUBROUTINE name
    .balign 16
    BEGIN_SYMBOL \name
    .cfi_startproc
.endm

.macro END_SUBROUTINE name
    ret
    .cfi_endproc
    END_SYMBOL \name
.endm

// LOAD_SIX_WORDS pointer, the six registers' names: and advances the pointer.
.macro LOAD_SIX_WORDS pointer, a, b, c, d, e, f
    ldp \e, \f, [\pointer, #16]
    ldp \c, \d, [\pointer, #8]
    ldp \a, \b, [\pointer], #24
.endm
