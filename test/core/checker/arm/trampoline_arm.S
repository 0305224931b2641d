// trampoline(kernel, has_vectors) does as trampoline_aarch64.S's. It leaves the vectors alone on a
// processor without NEON.

    .syntax unified
    .arch armv7-a
    .fpu neon
    .arm
    .section .note.GNU-stack, "", %progbits
    .globl registers_before, registers_after, trampoline

.set SP_AT, 4 * 13                      // struct registers, of checked_call.c
.set CONTROL_AT, 4 * 14
.set VECTORS_AT, 4 * 16
.set REGISTERS_SIZE, VECTORS_AT + 16 * 16

    .bss
    .balign 16
registers_before: .skip REGISTERS_SIZE
registers_after: .skip REGISTERS_SIZE
kernel: .skip 4
own_stack: .skip 4

.macro ADDRESS register, symbol
    movw \register, #:lower16:(\symbol - (1f + 8))
    movt \register, #:upper16:(\symbol - (1f + 8))
1:  add \register, pc, \register
.endm

// MOVE_VECTORS vldm or vstm, where: and notes FPSCR there.
.macro MOVE_VECTORS mnemonic, where
    ADDRESS r2, \where
    vmrs r3, fpscr
    str r3, [r2, #CONTROL_AT]
    add r2, r2, #VECTORS_AT
    \mnemonic r2!, {d0-d15}
    \mnemonic r2, {d16-d31}
.endm

    .text
    .type trampoline, %function
trampoline:
    push {r4-r12, lr}
    cmp r1, #0
    beq 2f
    vpush {d8-d15}
    MOVE_VECTORS vldm, registers_before
2:  push {r0, r1}
    ADDRESS r2, kernel
    str r0, [r2]
    str sp, [r2, #own_stack - kernel]

    ADDRESS lr, registers_before
    ldr sp, [lr, #SP_AT]
    ldm lr, {r0-r12}
    ldr lr, [lr, #kernel - registers_before]
    blx lr
    ADDRESS lr, registers_after
    stm lr, {r0-r12}
    str sp, [lr, #SP_AT]

    ldr sp, [lr, #own_stack - registers_after]
    pop {r0, r1}
    cmp r1, #0
    beq 3f
    MOVE_VECTORS vstm, registers_after
    vpop {d8-d15}
3:  pop {r4-r12, pc}
