// SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
// The vector instructions of ../neon, as AArch64 spells them. ../arm/vector.inc has the same names.
// Lanes are 32-bit words, unless a name says otherwise. A result comes first.

.set GROUPS, 6                          // each takes five registers, and round keys two

// VECTOR name, number: names a register, and name_low its low half.
.macro VECTOR name, number
    \name .req v\number
    \name\()_low .req d\number
.endm

.macro V_ZERO to
    movi \to\().2d, #0
.endm

.macro V_CONSTANT to, value
    movi \to\().4s, #\value
.endm

.macro V_COPY to, from
    mov \to\().16b, \from\().16b
.endm

.macro V_XOR to, a, b
    eor \to\().16b, \a\().16b, \b\().16b
.endm

.macro V_ADD to, a, b
    add \to\().4s, \a\().4s, \b\().4s
.endm

.macro V_SUBTRACT to, a, b
    sub \to\().4s, \a\().4s, \b\().4s
.endm

.macro V_SHIFT_LEFT to, from, count
    shl \to\().4s, \from\().4s, #\count
.endm

.macro V_SHIFT_RIGHT to, from, count
    ushr \to\().4s, \from\().4s, #\count
.endm

// Fills the low bits of `to`, which a left shift has just cleared.
.macro V_SHIFT_RIGHT_INTO to, from, count
    sri \to\().4s, \from\().4s, #\count
.endm

// Replaces all but the low `count` bits of `to`.
.macro V_SHIFT_LEFT_INTO to, from, count
    sli \to\().4s, \from\().4s, #\count
.endm

// Carry-less, byte by byte, keeping the low byte of each product.
.macro V_MULTIPLY_WITHIN_BYTES to, a, b
    pmul \to\().16b, \a\().16b, \b\().16b
.endm

// Each lane by its own count: left if that is positive, and right if it is negative.
.macro V_SHIFT_BY to, from, counts
    ushl \to\().4s, \from\().4s, \counts\().4s
.endm

.macro V_SWAP_BYTES to, from
    rev32 \to\().16b, \from\().16b
.endm

.macro V_SET_LANE to, lane, word
    mov \to\().s[\lane], \word
.endm

// Loads and stores take any alignment, and advance their pointer.
.macro V_LOAD to, pointer
    ld1 {\to\().16b}, [\pointer], #16
.endm

.macro V_STORE from, pointer
    st1 {\from\().16b}, [\pointer], #16
.endm

// These take four consecutive registers. FOUR moves them as they are. GROUP transposes four blocks,
// and BLOCK one, to or from the given lane.
.macro V_LOAD_FOUR a, b, c, d, pointer
    ld1 {\a\().16b, \b\().16b, \c\().16b, \d\().16b}, [\pointer]
    add \pointer, \pointer, #64
.endm

.macro V_STORE_FOUR a, b, c, d, pointer
    st1 {\a\().16b, \b\().16b, \c\().16b, \d\().16b}, [\pointer]
    add \pointer, \pointer, #64
.endm

.macro V_MOVE_GROUP direction, a, b, c, d, pointer
    \direction\()4 {\a\().4s, \b\().4s, \c\().4s, \d\().4s}, [\pointer]
    add \pointer, \pointer, #64
.endm

.macro V_MOVE_BLOCK direction, lane, a, b, c, d, pointer
    \direction\()4 {\a\().s, \b\().s, \c\().s, \d\().s}[\lane], [\pointer], #16
.endm

// One word into every lane. Changes `address`.
.macro V_BROADCAST to, base, offset
    add address, \base, #\offset
    ld1r {\to\().4s}, [address]
.endm

// Two neighbouring words, into consecutive registers. Only AArch64 has the registers to use this.
// The pointer then moves on, so that the next load need not wait for its address.
.macro V_BROADCAST_TWO a, b, pointer, step
    ld2r {\a\().4s, \b\().4s}, [\pointer]
    add \pointer, \pointer, #\step
.endm

// The rest are for GHASH, and see a register as two halves of 64 bits, or as bytes.

.macro V_SWAP_BYTES_64 to, from
    rev64 \to\().16b, \from\().16b
.endm

.macro V_SHIFT_LEFT_64 to, from, count
    shl \to\().2d, \from\().2d, #\count
.endm

.macro V_SHIFT_RIGHT_64 to, from, count
    ushr \to\().2d, \from\().2d, #\count
.endm

// The 16 bytes that start `offset` bytes into `low`, and go on in `high`.
.macro V_EXTRACT to, low, high, offset
    ext \to\().16b, \low\().16b, \high\().16b, #\offset
.endm
