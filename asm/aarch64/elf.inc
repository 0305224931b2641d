// SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
// ELF: notes and symbols. macho.inc has the same names.

// The linker marks the module as fit for BTI only if every object says so.
    .section .note.gnu.property, "a"
    .balign 8
    .long 4, 16, 5                      // name size, data size, NT_GNU_PROPERTY_TYPE_0
    .asciz "GNU"
    .long 0xc0000000, 4, 3, 0           // GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI and PAC
    .section .note.GNU-stack, "", %progbits

// A label that stays out of the symbol table.
#define LOCAL(name) .L##name

// Lets the module's C call the function that comes next.
.macro EXPORT name
    .globl \name
    .hidden \name
.endm

.macro BEGIN_SYMBOL name
    .type \name, %function
\name:
.endm

.macro END_SYMBOL name
    .size \name, . - \name
.endm
