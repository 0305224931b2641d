// SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
// LEA's rounds on groups of four blocks. ../x86_64/rounds.inc explains groups, steps and the
// renaming of words.
//
// Many Arm cores issue in order, so each operation is done for every group before the next begins,
// and each group has a temporary register of its own.
//
// That leaves AArch64 two registers for round keys, which one instruction loads. 32-bit Arm has one
// left, so there key_a shares the temporary that a step writes last.
.set HAS_KEY_PAIR, GROUPS > 3

// Group g's words are xg_0 to xg_3, and its temporary is tempg.
.macro NAME_GROUP group, temp, a, b, c, d
    .if \group < GROUPS
        VECTOR temp\group, \temp
        VECTOR x\group\()_0, \a
        VECTOR x\group\()_1, \b
        VECTOR x\group\()_2, \c
        VECTOR x\group\()_3, \d
    .endif
.endm

VECTOR key_a, 0
VECTOR key_b, 1
NAME_GROUP 0, 2, 4, 5, 6, 7
NAME_GROUP 1, 3, 8, 9, 10, 11
.if HAS_KEY_PAIR
    NAME_GROUP 2, 28, 12, 13, 14, 15
.else
    NAME_GROUP 2, 0, 12, 13, 14, 15
.endif
NAME_GROUP 3, 29, 16, 17, 18, 19
NAME_GROUP 4, 30, 20, 21, 22, 23
NAME_GROUP 5, 31, 24, 25, 26, 27

// Outside the rounds, four of those registers are the mode's.
.irp n, 0, 1, 2, 3
    VECTOR spare\n, \n
.endr

// FOR_GROUPS count, macro[, arguments]: runs `macro group[, arguments]` for each group.
.macro FOR_GROUPS count, name, arguments:vararg
    .irp group, 0, 1, 2, 3, 4, 5
        .if \group < \count
            \name \group, \arguments
        .endif
    .endr
.endm

// The pieces of a step. After the group, their arguments are word numbers.
.macro XOR_KEY_B g, word
    V_XOR x\g\()_\word, x\g\()_\word, key_b
.endm

.macro KEYED_COPY g, word
    V_XOR temp\g, x\g\()_\word, key_a
.endm

.macro ADD_TO_TEMP g, word
    V_ADD temp\g, temp\g, x\g\()_\word
.endm

.macro BEGIN_ROTATION g, word, step
    V_SHIFT_LEFT x\g\()_\word, temp\g, ROTATION_\step
.endm

.macro END_ROTATION g, word, step
    V_SHIFT_RIGHT_INTO x\g\()_\word, temp\g, (32 - ROTATION_\step)
.endm

.macro ROTATE_TEMPS_INTO groups, word, step
    FOR_GROUPS \groups, BEGIN_ROTATION, \word, \step
    FOR_GROUPS \groups, END_ROTATION, \word, \step
.endm

// Keys are loaded a step ahead, where there is room. A round's steps run from 2 down to 0, so their
// keys are read downwards, with a leap to the next round's.
.macro ENCRYPT_STEP groups, round, step, first, second
    .if HAS_KEY_PAIR
        FOR_GROUPS \groups, XOR_KEY_B, \second
        FOR_GROUPS \groups, KEYED_COPY, \first
        V_BROADCAST_TWO key_a, key_b, keys, (2 * ROUND_BYTES * (\step & 1) - 8)
    .else
        V_BROADCAST key_a, keys, (\round * ROUND_BYTES + 8 * \step)
        FOR_GROUPS \groups, XOR_KEY_B, \second
        V_BROADCAST key_b, keys, (\round * ROUND_BYTES + 8 * ((\step + 5) % 6) + 4)
        FOR_GROUPS \groups, KEYED_COPY, \first
    .endif
    FOR_GROUPS \groups, ADD_TO_TEMP, \second
    ROTATE_TEMPS_INTO \groups, \second, \step
.endm

.macro ENCRYPT_ROUND groups, round, a, b, c, d
    ENCRYPT_STEP \groups, \round, 2, \c, \d
    ENCRYPT_STEP \groups, \round, 1, \b, \c
    ENCRYPT_STEP \groups, \round, 0, \a, \b
.endm

// Encrypts from the round that `keys` points at. After the last, it loads keys that it doesn't use,
// which still lie in struct lea_key.
.macro DEFINE_ENCRYPT_ROUNDS groups
SUBROUTINE lea_neon_encrypt_rounds_\groups
    THREE_TIMES_ROUNDS other_keys, key
    add other_keys, key, other_keys, lsl #3
    .if HAS_KEY_PAIR
        add keys, keys, #16
        add other_keys, other_keys, #8
        V_BROADCAST_TWO key_a, key_b, keys, -8
    .else
        V_BROADCAST key_b, keys, 20
    .endif
1:  ENCRYPT_ROUND \groups, 0, 0, 1, 2, 3
    ENCRYPT_ROUND \groups, 1, 1, 2, 3, 0
    ENCRYPT_ROUND \groups, 2, 2, 3, 0, 1
    ENCRYPT_ROUND \groups, 3, 3, 0, 1, 2
    .if !HAS_KEY_PAIR
        add keys, keys, #4 * ROUND_BYTES
    .endif
    cmp keys, other_keys
    bne 1b
END_SUBROUTINE lea_neon_encrypt_rounds_\groups
.endm

.macro BEGIN_INVERSE_ROTATION g, word, step
    V_SHIFT_LEFT temp\g, x\g\()_\word, (32 - ROTATION_\step)
.endm

.macro END_INVERSE_ROTATION g, word, step
    V_SHIFT_RIGHT_INTO temp\g, x\g\()_\word, ROTATION_\step
.endm

.macro KEYED_COPY_INTO g, word, from, with
    V_XOR x\g\()_\word, x\g\()_\from, \with
.endm

.macro SUBTRACT_FROM_TEMP g, word
    V_SUBTRACT x\g\()_\word, temp\g, x\g\()_\word
.endm

.macro UNDO_ADDITION groups, step, word, before, with
    FOR_GROUPS \groups, BEGIN_INVERSE_ROTATION, \word, \step
    FOR_GROUPS \groups, END_INVERSE_ROTATION, \word, \step
    FOR_GROUPS \groups, KEYED_COPY_INTO, \word, \before, \with
.endm

// Each step waits for the one before. With more than three groups there is work enough meanwhile,
// and what counts is to load both keys at once. With fewer, a step shortens the wait as on x86: it
// takes the difference before it as it is, under a merged key, and that gets its own XOR
// afterwards.
.macro DECRYPT_STEP groups, round, step, word, before, key_before
    .if \groups > 3
        V_BROADCAST_TWO key_a, key_b, keys, (8 - 2 * ROUND_BYTES * (\step / 2))
        UNDO_ADDITION \groups, \step, \word, \before, key_a
        FOR_GROUPS \groups, SUBTRACT_FROM_TEMP, \word
        FOR_GROUPS \groups, XOR_KEY_B, \word
    .else
        V_BROADCAST key_b, other_keys, (\round * MERGED_BYTES + 4 * \step)
        UNDO_ADDITION \groups, \step, \word, \before, key_b
        .ifnb \key_before
            V_BROADCAST key_b, keys, (\round * ROUND_BYTES + 4 * \key_before)
        .endif
        FOR_GROUPS \groups, SUBTRACT_FROM_TEMP, \word
        .ifnb \key_before
            FOR_GROUPS \groups, XOR_KEY_B, \before
        .endif
    .endif
.endm

.macro DECRYPT_ROUND groups, round, a, b, c, d
    DECRYPT_STEP \groups, \round, 0, \b, \a, 11
    DECRYPT_STEP \groups, \round, 1, \c, \b, 1
    DECRYPT_STEP \groups, \round, 2, \d, \c, 3
.endm

.macro LAST_THREE_ROUNDS groups
    DECRYPT_ROUND \groups, 2, 2, 3, 0, 1
    DECRYPT_ROUND \groups, 1, 1, 2, 3, 0
    DECRYPT_ROUND \groups, 0, 0, 1, 2, 3
.endm

.macro DEFINE_DECRYPT_ROUNDS groups
SUBROUTINE lea_neon_decrypt_rounds_\groups
    THREE_TIMES_ROUNDS address, key
    .if \groups > 3
        sub other_keys, key, #ROUND_BYTES
        add keys, other_keys, address, lsl #3
1:      DECRYPT_ROUND \groups, 3, 3, 0, 1, 2
        LAST_THREE_ROUNDS \groups
        cmp keys, other_keys
        bne 1b
    .else
        sub address, address, #3 * 4
        add keys, key, address, lsl #3
        add other_keys, key, address, lsl #2
        add other_keys, other_keys, #KEY_MERGED
        DECRYPT_STEP \groups, 3, 0, 0, 3 // the very first has no difference before it
        b 2f
1:      sub keys, keys, #4 * ROUND_BYTES
        sub other_keys, other_keys, #4 * MERGED_BYTES
        DECRYPT_STEP \groups, 3, 0, 0, 3, 11
2:      DECRYPT_STEP \groups, 3, 1, 1, 0, 1
        DECRYPT_STEP \groups, 3, 2, 2, 1, 3
        LAST_THREE_ROUNDS \groups
        cmp keys, key
        bne 1b
        V_BROADCAST key_b, key, 20
        FOR_GROUPS \groups, XOR_KEY_B, 3
    .endif
END_SUBROUTINE lea_neon_decrypt_rounds_\groups
.endm

// ROUNDS encrypt or decrypt, groups[, rounds of encryption already done]: the call that modes make.
.macro ROUNDS direction, groups, done=0
    add keys, key, #\done * ROUND_BYTES
    bl lea_neon_\direction\()_rounds_\groups
.endm

.irp groups, 1, 2, 3, 4, 5, 6
    .if \groups <= GROUPS
        DEFINE_ENCRYPT_ROUNDS \groups
        DEFINE_DECRYPT_ROUNDS \groups
    .endif
.endr
