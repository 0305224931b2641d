// CTR kernels that each do one thing wrong, around a call to a sound one, for both of Arm's
// conventions. test/support/checker.py lists what the checker must say of each.

    .section .note.GNU-stack, "", %progbits
    .data
    .balign 8
    .globl faults
faults:

// FAULT name, instructions...: they run after the sound kernel, unless there are no blocks. The
// first four arguments are where they came, but the fourth has become the text's length.
.macro FAULT name, instructions:vararg
    .section .rodata
.Lname\@: .asciz "\name"
    .data
    .dc.a .Lname\@, \name
    .text
    .type \name, %function
\name:
    CALL_SOUND_KERNEL
    beq 9f
    .irp instruction, \instructions
        \instruction
    .endr
9:  RETURN
.endm

#ifdef __aarch64__

.macro CALL_SOUND_KERNEL
    stp x0, x1, [sp, #-48]!
    stp x2, x3, [sp, #16]
    str x30, [sp, #32]
    bl lea_neon_ctr32
    ldr x30, [sp, #32]
    ldp x2, x3, [sp, #16]
    ldp x0, x1, [sp], #48
    lsl x3, x3, #4
    cmp x3, #0
.endm

.macro RETURN
    ret
.endm

FAULT none, "nop"
FAULT wrong_output, "str xzr, [x1]"
FAULT reads_past_input, "ldrb wzr, [x2, x3]"
FAULT writes_past_output, "strb wzr, [x1, x3]"
FAULT reads_unset_register, "ldr x3, [x1]", "eor x3, x3, x15", "str x3, [x1]"
FAULT clobbers_first_register, "mov w19, w19"
FAULT clobbers_last_register, "mov w29, w29"
FAULT clobbers_d8, "movi d8, #0"
FAULT clobbers_d15, "movi d15, #0"
FAULT moves_stack, "sub sp, sp, #16"
FAULT damages_stack, "tst x1, #15", "beq 9f", "strb wzr, [sp]" // where no fence would stop it
FAULT changes_rounding, "mov x3, #1 << 22", "msr fpcr, x3"
FAULT secret_in_register, "ldr x17, [x0]"
FAULT secret_in_vector, "ld1 {v15.d}[1], [x0]"
FAULT secret_on_stack, "ldr x3, [x0]", "str x3, [sp, #-16]", "mov x3, #0"

#else

    .syntax unified
    .arch armv7-a
    .fpu neon
    .arm

.macro CALL_SOUND_KERNEL
    push {r0-r3, r12, lr}
    ldr lr, [sp, #24]
    str lr, [sp, #-8]!
    bl lea_neon_ctr32
    add sp, sp, #8
    pop {r0-r3, r12, lr}
    lsls r3, r3, #4
.endm

.macro RETURN
    bx lr
.endm

FAULT none, "nop"
FAULT wrong_output, "str r3, [r1]"
FAULT reads_past_input, "ldrb r3, [r2, r3]"
FAULT writes_past_output, "strb r3, [r1, r3]"
FAULT reads_unset_register, "ldr r3, [r1]", "eor r3, r3, r12", "str r3, [r1]"
FAULT clobbers_first_register, "mov r4, #0"
FAULT clobbers_last_register, "mov r11, #0"
FAULT clobbers_d8, "vmov.i32 d8, #0"
FAULT clobbers_d15, "vmov.i32 d15, #0"
FAULT moves_stack, "sub sp, sp, #8"
FAULT damages_stack, "tst r1, #15", "strbne r3, [sp, #8]" // where no fence would stop it
FAULT changes_rounding, "mov r3, #1 << 22", "vmsr fpscr, r3"
FAULT secret_in_register, "ldr r12, [r0]"
FAULT secret_in_vector, "vld1.8 {d31}, [r0]"
FAULT secret_on_stack, "ldr r3, [r0]", "str r3, [sp, #-8]", "mov r3, #0"

#endif

    .data
    .dc.a 0, 0
