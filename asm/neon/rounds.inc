// LEA's rounds on groups of four blocks. ../x86_64/rounds.inc explains groups, steps and the renaming
// of words.
//
// Many Arm cores issue in order, so each operation is done for every group before the next begins,
// and each group has a temporary register of its own. That leaves one register for round keys.

// Group g's words are xg_0 to xg_3, and its temporary is tempg.
.macro NAME_GROUP group, temp, a, b, c, d
    .if \group < GROUPS
        VECTOR temp\group, \temp
        VECTOR x\group\()_0, \a
        VECTOR x\group\()_1, \b
        VECTOR x\group\()_2, \c
        VECTOR x\group\()_3, \d
    .endif
    .if \group == GROUPS - 1
        VECTOR last_temp, \temp
    .endif
.endm

VECTOR round_key, 0
NAME_GROUP 0, 1, 4, 5, 6, 7
NAME_GROUP 1, 2, 8, 9, 10, 11
NAME_GROUP 2, 3, 12, 13, 14, 15
NAME_GROUP 3, 28, 16, 17, 18, 19
NAME_GROUP 4, 29, 20, 21, 22, 23
NAME_GROUP 5, 30, 24, 25, 26, 27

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
.macro XOR_KEY g, word
    V_XOR x\g\()_\word, x\g\()_\word, round_key
.endm

.macro KEYED_COPY g, word
    V_XOR temp\g, x\g\()_\word, last_temp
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

// The second operand's key is loaded a step ahead. The first's borrows the temporary written last.
.macro ENCRYPT_STEP groups, round, step, first, second, next_key
    V_BROADCAST last_temp, keys, (\round * ROUND_BYTES + 8 * \step)
    FOR_GROUPS \groups, XOR_KEY, \second
    V_BROADCAST round_key, keys, (\round * ROUND_BYTES + 4 * \next_key)
    FOR_GROUPS \groups, KEYED_COPY, \first
    FOR_GROUPS \groups, ADD_TO_TEMP, \second
    FOR_GROUPS \groups, BEGIN_ROTATION, \second, \step
    FOR_GROUPS \groups, END_ROTATION, \second, \step
.endm

.macro ENCRYPT_ROUND groups, round, a, b, c, d
    ENCRYPT_STEP \groups, \round, 2, \c, \d, 3
    ENCRYPT_STEP \groups, \round, 1, \b, \c, 1
    ENCRYPT_STEP \groups, \round, 0, \a, \b, 11
.endm

// After the last round it loads a key that it doesn't use, which still lies in struct lea_key.
.macro DEFINE_ENCRYPT_ROUNDS groups
SUBROUTINE lea_neon_encrypt_rounds_\groups
    V_BROADCAST round_key, key, 20
    THREE_TIMES_ROUNDS other_keys, key
    add other_keys, key, other_keys, lsl #3
    mov keys, key
1:  ENCRYPT_ROUND \groups, 0, 0, 1, 2, 3
    ENCRYPT_ROUND \groups, 1, 1, 2, 3, 0
    ENCRYPT_ROUND \groups, 2, 2, 3, 0, 1
    ENCRYPT_ROUND \groups, 3, 3, 0, 1, 2
    add keys, keys, #4 * ROUND_BYTES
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

.macro KEYED_COPY_INTO g, word, from
    V_XOR x\g\()_\word, x\g\()_\from, round_key
.endm

.macro SUBTRACT_FROM_TEMP g, word
    V_SUBTRACT x\g\()_\word, temp\g, x\g\()_\word
.endm

// As on x86, a step takes the difference before it as it is, under a merged key, to keep the chain
// short. That difference gets its own XOR afterwards. `other_keys` points at the merged keys.
.macro UNDO_STEP groups, round, step, word, before
    V_BROADCAST round_key, other_keys, (\round * MERGED_BYTES + 4 * \step)
    FOR_GROUPS \groups, BEGIN_INVERSE_ROTATION, \word, \step
    FOR_GROUPS \groups, END_INVERSE_ROTATION, \word, \step
    FOR_GROUPS \groups, KEYED_COPY_INTO, \word, \before
.endm

.macro DECRYPT_STEP groups, round, step, word, before, key_before
    UNDO_STEP \groups, \round, \step, \word, \before
    V_BROADCAST round_key, keys, (\round * ROUND_BYTES + 4 * \key_before)
    FOR_GROUPS \groups, SUBTRACT_FROM_TEMP, \word
    FOR_GROUPS \groups, XOR_KEY, \before
.endm

// The very first step has no difference before it, so the loop is entered after that one.
.macro DEFINE_DECRYPT_ROUNDS groups
SUBROUTINE lea_neon_decrypt_rounds_\groups
    THREE_TIMES_ROUNDS address, key
    sub address, address, #3 * 4
    add keys, key, address, lsl #3
    add other_keys, key, address, lsl #2
    add other_keys, other_keys, #KEY_MERGED
    UNDO_STEP \groups, 3, 0, 0, 3
    FOR_GROUPS \groups, SUBTRACT_FROM_TEMP, 0
    b 2f
1:  sub keys, keys, #4 * ROUND_BYTES
    sub other_keys, other_keys, #4 * MERGED_BYTES
    DECRYPT_STEP \groups, 3, 0, 0, 3, 11
2:  DECRYPT_STEP \groups, 3, 1, 1, 0, 1
    DECRYPT_STEP \groups, 3, 2, 2, 1, 3
    DECRYPT_ROUND \groups, 2, 2, 3, 0, 1
    DECRYPT_ROUND \groups, 1, 1, 2, 3, 0
    DECRYPT_ROUND \groups, 0, 0, 1, 2, 3
    cmp keys, key
    bne 1b
    V_BROADCAST round_key, key, 20
    FOR_GROUPS \groups, XOR_KEY, 3
END_SUBROUTINE lea_neon_decrypt_rounds_\groups
.endm

.macro DECRYPT_ROUND groups, round, a, b, c, d
    DECRYPT_STEP \groups, \round, 0, \b, \a, 11
    DECRYPT_STEP \groups, \round, 1, \c, \b, 1
    DECRYPT_STEP \groups, \round, 2, \d, \c, 3
.endm

.irp groups, 1, 2, 3, 4, 5, 6
    .if \groups <= GROUPS
        DEFINE_ENCRYPT_ROUNDS \groups
        DEFINE_DECRYPT_ROUNDS \groups
    .endif
.endr
