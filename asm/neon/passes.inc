// SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
// Cuts a kernel's blocks into passes, and moves a pass's text in and out of the registers.
//
// A pass takes one to GROUPS groups, as few as its blocks need. Its last group has `in_last`
// blocks: the missing ones are neither loaded nor stored, and their lanes compute values that
// nobody uses.

// RUN_PASSES name, macro[, arguments]: runs `macro groups[, arguments]` until no blocks are left.
.macro RUN_PASSES name, pass, arguments:vararg
LOCAL(choose_\name):
    // A pass that leaves only a narrow one, which is slow, shares with it instead.
    .irp groups, 6, 5, 4, 3, 2
        .if \groups == GROUPS
            cmp blocks, #4 * GROUPS * 4 / 3
            bhi LOCAL(pass_\name\()_\groups)
        .elseif \groups == GROUPS * 2 / 3
            cmp blocks, #4 * GROUPS
            bhi LOCAL(pass_\name\()_\groups)
        .endif
    .endr
    .irp groups, 6, 5, 4, 3, 2
        .if \groups <= GROUPS
            cmp blocks, #4 * (\groups - 1)
            bhi LOCAL(pass_\name\()_\groups)
        .endif
    .endr
    .irp groups, 1, 2, 3, 4, 5, 6
        .if \groups <= GROUPS
LOCAL(pass_\name\()_\groups):
            sub in_last, blocks, #4 * (\groups - 1)
            subs blocks, blocks, #4 * \groups
            bls 1f
            mov in_last, #4
1:          \pass \groups, \arguments
            cmp blocks, #0
            bgt LOCAL(choose_\name)
            b LOCAL(done_\name)
        .endif
    .endr
LOCAL(done_\name):
.endm

// TRANSFER ld or st, group, groups, four registers, pointer: the blocks of one group, transposed.
.macro TRANSFER direction, g, groups, a, b, c, d, pointer
    .if \g == \groups - 1
        cmp in_last, #4
        beq 8f
        V_MOVE_BLOCK \direction, 0, \a, \b, \c, \d, \pointer
        cmp in_last, #2
        blo 9f
        V_MOVE_BLOCK \direction, 1, \a, \b, \c, \d, \pointer
        beq 9f
        V_MOVE_BLOCK \direction, 2, \a, \b, \c, \d, \pointer
        b 9f
    .endif
8:  V_MOVE_GROUP \direction, \a, \b, \c, \d, \pointer
9:
.endm

.macro LOAD_GROUP g, groups
    TRANSFER ld, \g, \groups, x\g\()_0, x\g\()_1, x\g\()_2, x\g\()_3, in
.endm

.macro STORE_GROUP g, groups
    TRANSFER st, \g, \groups, x\g\()_0, x\g\()_1, x\g\()_2, x\g\()_3, out
.endm

.macro LOAD_SPARES g, groups, pointer
    TRANSFER ld, \g, \groups, spare0, spare1, spare2, spare3, \pointer
.endm

.macro XOR_SPARES g
    .irp word, 0, 1, 2, 3
        V_XOR x\g\()_\word, x\g\()_\word, spare\word
    .endr
.endm

.macro LOAD_GROUPS groups
    FOR_GROUPS \groups, LOAD_GROUP, \groups
.endm

.macro STORE_GROUPS groups
    FOR_GROUPS \groups, STORE_GROUP, \groups
.endm

// BEGIN_KERNEL name, arguments, bytes of scratch space ... END_KERNEL name. What is between sees at
// least one block.
.macro BEGIN_KERNEL name, arguments, scratch
FUNCTION lea_neon_\name, \arguments, 1, \scratch
    cmp blocks, #0
    beq LOCAL(return_\name)
.endm

.macro END_KERNEL name
LOCAL(return_\name):
END_FUNCTION lea_neon_\name
.endm
