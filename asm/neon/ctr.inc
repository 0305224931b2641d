// SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
// CTR with a 32-bit counter. The counter blocks are built as groups.
//
// Only X3 differs from block to block. As on x86, what follows from the other words alone is done
// once a call, in scalar code: six operands of the first four rounds, with their round keys
// applied.

.set FIXED_0_2, 0                       // FIXED_<round>_<step>, in the scratch space
.set FIXED_1_1, 4
.set FIXED_1_2, 8
.set FIXED_2_0, 12
.set FIXED_2_2, 16
.set FIXED_3_2, 20

// Sets `address` to a word, XORed with one of a round's keys.
.macro APPLY_KEY word, round, index
    ldr address_32, [key, #\round * ROUND_BYTES + 4 * \index]
    eor address_32, address_32, \word
.endm

.macro SAVE_FIXED slot, word, round, index
    APPLY_KEY \word, \round, \index
    str address_32, [sp, #\slot]
.endm

// A whole step, into its second operand.
.macro FIXED_STEP second, first, round, step
    APPLY_KEY \second, \round, (2 * \step + 1)
    mov \second, address_32
    APPLY_KEY \first, \round, (2 * \step)
    add \second, \second, address_32
    ror \second, \second, #32 - ROTATION_\step
.endm

// The arguments are three free registers.
.macro PREPARE_FIXED_OPERANDS a, b, c
    ldr \a, [state]
    ldr \b, [state, #4]
    ldr \c, [state, #8]
    SAVE_FIXED FIXED_0_2, \c, 0, 4
    FIXED_STEP \c, \b, 0, 1             // round 1 has X0 in b, X1 in c and X3 in a
    FIXED_STEP \b, \a, 0, 0
    SAVE_FIXED FIXED_1_2, \a, 1, 5
    SAVE_FIXED FIXED_1_1, \c, 1, 2
    FIXED_STEP \c, \b, 1, 0             // round 2 has X0 in c and X3 in b
    SAVE_FIXED FIXED_2_2, \b, 2, 5
    SAVE_FIXED FIXED_2_0, \c, 2, 0
    SAVE_FIXED FIXED_3_2, \c, 3, 5      // round 3 has X3 in c
.endm

// COUNT_LANES register, word: that word and the three after it. Changes `address`.
.macro COUNT_LANES to, first
    .irp lane, 0, 1, 2, 3
        add address_32, \first, #\lane
        V_SET_LANE \to, \lane, address_32
    .endr
.endm

// spare0 has the first group's counts.
.macro GROUP_OFFSET g, unused
    V_CONSTANT x\g\()_3, (4 * \g)
.endm

.macro COUNT_GROUP g, unused
    V_ADD x\g\()_3, x\g\()_3, spare0
.endm

.macro MAKE_BIG_ENDIAN g, unused
    V_SWAP_BYTES x\g\()_3, x\g\()_3
.endm

.macro ADD_FIXED g, unused
    V_ADD temp\g, temp\g, key_b
.endm

// A step with one fixed operand. The other is word `varying`, and takes the round's key `index`.
.macro HALF_FIXED_STEP groups, round, step, result, varying, index
    V_BROADCAST key_a, key, (\round * ROUND_BYTES + 4 * \index)
    V_BROADCAST key_b, sp, FIXED_\round\()_\step
    FOR_GROUPS \groups, KEYED_COPY, \varying
    FOR_GROUPS \groups, ADD_FIXED
    ROTATE_TEMPS_INTO \groups, \result, \step
.endm

.macro UNFIXED_STEP groups, round, step, first, second
    V_BROADCAST key_b, key, (\round * ROUND_BYTES + 8 * \step + 4)
    V_BROADCAST key_a, key, (\round * ROUND_BYTES + 8 * \step)
    FOR_GROUPS \groups, XOR_KEY_B, \second
    FOR_GROUPS \groups, KEYED_COPY, \first
    FOR_GROUPS \groups, ADD_TO_TEMP, \second
    ROTATE_TEMPS_INTO \groups, \second, \step
.endm

.macro XOR_INPUT g, groups
    LOAD_SPARES \g, \groups, in
    XOR_SPARES \g
.endm

.macro CTR_PASS groups, unused
    COUNT_LANES spare0, counter_32
    add counter_32, counter_32, #4 * \groups
    FOR_GROUPS \groups, GROUP_OFFSET
    FOR_GROUPS \groups, COUNT_GROUP
    FOR_GROUPS \groups, MAKE_BIG_ENDIAN
    HALF_FIXED_STEP \groups, 0, 2, 3, 3, 5
    HALF_FIXED_STEP \groups, 1, 2, 0, 3, 4
    HALF_FIXED_STEP \groups, 1, 1, 3, 3, 3
    HALF_FIXED_STEP \groups, 2, 2, 1, 0, 4
    UNFIXED_STEP \groups, 2, 1, 3, 0
    HALF_FIXED_STEP \groups, 2, 0, 3, 3, 1
    HALF_FIXED_STEP \groups, 3, 2, 2, 1, 4
    UNFIXED_STEP \groups, 3, 1, 0, 1
    UNFIXED_STEP \groups, 3, 0, 3, 0
    ROUNDS encrypt, \groups, 4
    FOR_GROUPS \groups, XOR_INPUT, \groups
    STORE_GROUPS \groups
.endm

BEGIN_KERNEL ctr32, 5, 32
    PREPARE_FIXED_OPERANDS in_last_32, keys_32, other_keys_32
    ldr counter_32, [state, #12]
    rev counter_32, counter_32
    add address_32, counter_32, blocks_32
    rev address_32, address_32
    str address_32, [state, #12]
    RUN_PASSES ctr32, CTR_PASS
END_KERNEL ctr32
