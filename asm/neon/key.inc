// SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
// struct lea_key, whose offsets core/cipher/key.c pins.

.set ROUND_BYTES, 24
.set MERGED_BYTES, 12
.set KEY_MERGED, 768
.set KEY_ROUNDS, 1152

// The left rotation of each of a round's steps.
.set ROTATION_0, 9
.set ROTATION_1, 32 - 5
.set ROTATION_2, 32 - 3

// THREE_TIMES_ROUNDS register, key: which gives either table's size by one more shift.
.macro THREE_TIMES_ROUNDS to, key
    ldr \to\()_32, [\key, #KEY_ROUNDS]
    add \to, \to, \to, lsl #1
.endm
