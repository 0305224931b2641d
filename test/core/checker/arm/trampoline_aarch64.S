// trampoline(kernel) loads every register from registers_before, the stack pointer too, calls the
// kernel, and stores every register in registers_after. It trusts none of them meanwhile.

    .section .note.GNU-stack, "", %progbits
    .globl registers_before, registers_after, trampoline

.set SP_AT, 8 * 30                      // struct registers, of checked_call.c
.set CONTROL_AT, 8 * 31
.set VECTORS_AT, 8 * 32
.set REGISTERS_SIZE, VECTORS_AT + 16 * 32

    .bss
    .balign 16
registers_before: .skip REGISTERS_SIZE
registers_after: .skip REGISTERS_SIZE
own_registers: .skip REGISTERS_SIZE
kernel: .skip 8

// MOVE_ALL ldr or str, where: all but sp and x30, which is left pointing there.
.macro MOVE_ALL mnemonic, where
    adrp x30, \where
    add x30, x30, :lo12:\where
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        \mnemonic q\n, [x30, #VECTORS_AT + 16 * \n]
        .if \n < 30
            \mnemonic x\n, [x30, #8 * \n]
        .endif
    .endr
.endm

.macro STORE where
    MOVE_ALL str, \where
    mov x0, sp
    str x0, [x30, #SP_AT]
    mrs x0, fpcr
    str x0, [x30, #CONTROL_AT]
.endm

.macro LOAD where
    adrp x0, \where + SP_AT
    ldr x0, [x0, :lo12:\where + SP_AT]
    mov sp, x0
    MOVE_ALL ldr, \where
.endm

    .text
    .type trampoline, %function
trampoline:
    str x30, [sp, #-16]!
    adrp x1, kernel
    str x0, [x1, :lo12:kernel]
    STORE own_registers
    adrp x1, registers_before + CONTROL_AT
    str x0, [x1, :lo12:registers_before + CONTROL_AT]

    LOAD registers_before
    adrp x30, kernel
    ldr x30, [x30, :lo12:kernel]
    blr x30
    STORE registers_after

    LOAD own_registers
    ldr x30, [sp], #16
    ret
