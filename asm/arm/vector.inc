// The vector instructions of ../neon, as 32-bit Arm spells them.
// ../aarch64/vector.inc documents them.

.set GROUPS, 3

.macro VECTOR name, number
    \name .req q\number
    .irp half, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
        .if \half == 2 * \number
            \name\()_low .req d\half
        .elseif \half == 2 * \number + 1
            \name\()_high .req d\half
        .endif
    .endr
.endm

.macro V_ZERO to
    vmov.i32 \to, #0
.endm

.macro V_CONSTANT to, value
    vmov.i32 \to, #\value
.endm

.macro V_COPY to, from
    vmov \to, \from
.endm

.macro V_XOR to, a, b
    veor \to, \a, \b
.endm

.macro V_ADD to, a, b
    vadd.i32 \to, \a, \b
.endm

.macro V_SUBTRACT to, a, b
    vsub.i32 \to, \a, \b
.endm

.macro V_SHIFT_LEFT to, from, count
    vshl.i32 \to, \from, #\count
.endm

.macro V_SHIFT_RIGHT to, from, count
    vshr.u32 \to, \from, #\count
.endm

.macro V_SHIFT_RIGHT_INTO to, from, count
    vsri.32 \to, \from, #\count
.endm

.macro V_SHIFT_LEFT_INTO to, from, count
    vsli.32 \to, \from, #\count
.endm

.macro V_MULTIPLY_WITHIN_BYTES to, a, b
    vmul.p8 \to, \a, \b
.endm

.macro V_SHIFT_BY to, from, counts
    vshl.u32 \to, \from, \counts
.endm

.macro V_SWAP_BYTES to, from
    vrev32.8 \to, \from
.endm

.macro V_SET_LANE to, lane, word
    .if \lane < 2
        vmov.32 \to\()_low[\lane], \word
    .else
        vmov.32 \to\()_high[\lane - 2], \word
    .endif
.endm

.macro V_LOAD to, pointer
    vld1.8 {\to\()_low, \to\()_high}, [\pointer]!
.endm

.macro V_STORE from, pointer
    vst1.8 {\from\()_low, \from\()_high}, [\pointer]!
.endm

.macro V_LOAD_FOUR a, b, c, d, pointer
    vld1.8 {\a\()_low, \a\()_high, \b\()_low, \b\()_high}, [\pointer]!
    vld1.8 {\c\()_low, \c\()_high, \d\()_low, \d\()_high}, [\pointer]!
.endm

.macro V_STORE_FOUR a, b, c, d, pointer
    vst1.8 {\a\()_low, \a\()_high, \b\()_low, \b\()_high}, [\pointer]!
    vst1.8 {\c\()_low, \c\()_high, \d\()_low, \d\()_high}, [\pointer]!
.endm

.macro V_MOVE_GROUP direction, a, b, c, d, pointer
    v\direction\()4.32 {\a\()_low, \b\()_low, \c\()_low, \d\()_low}, [\pointer]!
    v\direction\()4.32 {\a\()_high, \b\()_high, \c\()_high, \d\()_high}, [\pointer]!
.endm

.macro V_MOVE_BLOCK direction, lane, a, b, c, d, pointer
    .if \lane < 2
        MOVE_LANE \direction, \lane, \a\()_low, \b\()_low, \c\()_low, \d\()_low, \pointer
    .else
        MOVE_LANE \direction, (\lane - 2), \a\()_high, \b\()_high, \c\()_high, \d\()_high, \pointer
    .endif
.endm

.macro MOVE_LANE direction, lane, a, b, c, d, pointer
    v\direction\()4.32 {\a[\lane], \b[\lane], \c[\lane], \d[\lane]}, [\pointer]!
.endm

.macro V_BROADCAST to, base, offset
    add address, \base, #\offset
    vld1.32 {\to\()_low[], \to\()_high[]}, [address]
.endm

.macro V_SWAP_BYTES_64 to, from
    vrev64.8 \to, \from
.endm

.macro V_SHIFT_LEFT_64 to, from, count
    vshl.i64 \to, \from, #\count
.endm

.macro V_SHIFT_RIGHT_64 to, from, count
    vshr.u64 \to, \from, #\count
.endm

.macro V_EXTRACT to, low, high, offset
    vext.8 \to, \low, \high, #\offset
.endm

// Only ghash_neon.S uses the last two. This one loads the low half, and changes `address`.
.macro V_LOAD_HALF to, base, offset
    add address, \base, #\offset
    vld1.8 {\to\()_low}, [address]
.endm

// The carry-less products of the low halves' bytes, in lanes of 16 bits.
.macro V_MULTIPLY_BYTES to, a, b
    vmull.p8 \to, \a\()_low, \b\()_low
.endm
