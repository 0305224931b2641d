// Mach-O, with the macros of elf.inc. Here C's names start with an underscore.

#define LOCAL(name) L##name

.macro EXPORT name
    .globl _\name
    .private_extern _\name
.endm

// C calls the first name, and assembly the second.
.macro BEGIN_SYMBOL name
_\name:
\name:
.endm

.macro END_SYMBOL name
.endm
