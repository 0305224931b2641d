// GHASH for cores that multiply only bytes without carries, such as the Raspberry Pi 3's and 4's.
// It uses no table lookup and no integer multiplication.
//
// Two levels of Karatsuba turn a block's product into nine products of 32-bit words. For a block of
// the words w0 to w3, and likewise for a power of the hash key, they come in five pairs:
//
//     high    w0, w1              low     w2, w3              middle  w0 ^ w2, w1 ^ w3
//     cross   w0 ^ w1, w2 ^ w3    all     w0 ^ w1 ^ w2 ^ w3, which has no partner
//
// A product of words is 16 products of bytes. One PMULL gives four of them for both words of a
// pair: those of the bytes i and i ^ r, for one r from 0 to 3. Swapping the text's halfwords gives
// bit 1 of r, and swapping the key's bytes gives bit 0. Moving the products to their places is
// linear, so each pair's four vectors are summed over the whole chunk and moved only once.
//
// Besides the registers in ghash.inc's table:
//
//     v8 to v13       t0 to t5: keys and products
//     v14 to v31      PAIR_r: the sum for each pair and r. all_0 and all_1 hold r + 2 in their high
//                     halves

#include "ghash.inc"

// A power is five vectors, where ' marks swapped bytes:
//
//     (high, low)  (high', low')  (middle, middle')  (cross, cross')  (all, for r = 0, 2, 1 and 3)
.set POWERS, 12
.set POWER_BYTES, 80

VECTOR t0, 8
VECTOR t1, 9
VECTOR t2, 10
VECTOR t3, 11
VECTOR t4, 12
VECTOR t5, 13

.macro NAME_SUMS pair, a, b, c, d
    VECTOR \pair\()_0, \a
    VECTOR \pair\()_1, \b
    VECTOR \pair\()_2, \c
    VECTOR \pair\()_3, \d
.endm

NAME_SUMS high, 14, 15, 16, 17
NAME_SUMS low, 18, 19, 20, 21
NAME_SUMS middle, 22, 23, 24, 25
NAME_SUMS cross, 26, 27, 28, 29
NAME_SUMS all, 30, 31, 8, 9             // the last two only at the end of a chunk

.macro SWAP_BYTES_OF_SECOND_COPY vector
    rev16 t5.16b, \vector\().16b
    zip1 \vector\().2d, \vector\().2d, t5.2d
.endm

.macro STORE_POWER
    SWAP_HALVES t2, sum
    uzp1 t3.4s, sum.4s, sum.4s
    uzp2 t5.4s, sum.4s, sum.4s
    V_XOR t2, t2, sum                   // middle, twice
    V_XOR t3, t3, t5                    // cross, twice
    rev64 t4.4s, t2.4s
    V_XOR t4, t4, t2                    // all, four times
    rev32 t5.8h, t4.8h
    zip1 t4.4s, t4.4s, t5.4s
    rev16 t1.16b, sum.16b
    .irp vector, t2, t3, t4
        SWAP_BYTES_OF_SECOND_COPY \vector
    .endr
    V_STORE sum, address
    V_STORE_FOUR t1, t2, t3, t4, address
.endm

.macro CLEAR_SUMS pair
    .irp r, 0, 1, 2, 3
        V_ZERO \pair\()_\r
    .endr
.endm

.macro BEGIN_SUMS
    .irp pair, high, low, middle, cross
        CLEAR_SUMS \pair
    .endr
    V_ZERO all_0
    V_ZERO all_1
.endm

// Sets two registers to the products of the low and of the high halves. The second may be a factor.
.macro MULTIPLY to_low, to_high, a, b
    pmull \to_low\().8h, \a\().8b, \b\().8b
    pmull2 \to_high\().8h, \a\().16b, \b\().16b
.endm

.macro ACCUMULATE sum_a, sum_b, a, b
    V_XOR \sum_a, \sum_a, \a
    V_XOR \sum_b, \sum_b, \b
.endm

// Within a chunk, ghash.inc's registers are free. They hold the text's pairs, each of them twice.
VECTOR swapped, 0
VECTOR text_middle, 1
VECTOR text_cross, 2
VECTOR text_all, 4
VECTOR t6, 5
VECTOR t7, 6

// A Cortex-A53 issues in order, so each result is used at least five instructions later.
.macro ADD_PRODUCT
    ld1 {t0.16b, t1.16b}, [powers], #32
    rev32 swapped.8h, text.8h
    SWAP_HALVES text_middle, text
    uzp1 text_cross.4s, text.4s, text.4s
    uzp2 text_all.4s, text.4s, text.4s
    MULTIPLY t2, t3, text, t0
    MULTIPLY t4, t5, text, t1
    V_XOR text_middle, text_middle, text
    V_XOR text_cross, text_cross, text_all
    MULTIPLY t6, t0, swapped, t0
    MULTIPLY t7, t1, swapped, t1
    rev64 text_all.4s, text_middle.4s
    ACCUMULATE high_0, low_0, t2, t3
    ACCUMULATE high_1, low_1, t4, t5
    ld1 {t2.16b, t3.16b, t4.16b}, [powers], #48
    rev32 swapped.8h, text_middle.8h
    rev32 text.8h, text_cross.8h
    V_XOR text_all, text_all, text_middle
    ACCUMULATE high_2, low_2, t6, t0
    ACCUMULATE high_3, low_3, t7, t1
    MULTIPLY t0, text_middle, text_middle, t2
    MULTIPLY t1, swapped, swapped, t2
    MULTIPLY t5, text_cross, text_cross, t3
    MULTIPLY t6, text, text, t3
    MULTIPLY t7, text_all, text_all, t4
    ACCUMULATE middle_0, middle_1, t0, text_middle
    ACCUMULATE middle_2, middle_3, t1, swapped
    ACCUMULATE cross_0, cross_1, t5, text_cross
    ACCUMULATE cross_2, cross_3, t6, text
    ACCUMULATE all_0, all_1, t7, text_all
.endm

// FOR_PAIRS macro: runs `macro sum 0, sum 1, sum 2, sum 3, a free register` for each pair.
.macro FOR_PAIRS name
    \name high_0, high_1, high_2, high_3, t2
    \name low_0, low_1, low_2, low_3, t3
    \name middle_0, middle_1, middle_2, middle_3, t4
    \name cross_0, cross_1, cross_2, cross_3, t5
    \name all_0, all_1, all_2, all_3, t6
.endm

// The stages that move the sums to their places. In each half of a vector, the four 16-bit lanes
// belong at these bytes of a 64-bit product:
//
//     r = 0: 0 2 4 6      r = 1: 1 1 5 5      r = 2: 2 4 2 4      r = 3: 3 3 3 3
.macro SPLIT_WORDS r0, r1, r2, r3, free
    trn1 \free\().4s, \r3\().4s, \r2\().4s
    trn2 \r2\().4s, \r3\().4s, \r2\().4s
.endm

.macro ADD_WORDS r0, r1, r2, r3, free
    V_XOR \r2, \r2, \free               // 3 3 2 4
.endm

.macro SPLIT_LANES r0, r1, r2, r3, free
    trn1 \free\().8h, \r1\().8h, \r2\().8h
    trn2 \r1\().8h, \r1\().8h, \r2\().8h
    V_SHIFT_RIGHT_64 \r2, \r2, 32
.endm

.macro ADD_LANES r0, r1, r2, r3, free
    V_XOR \r1, \r1, \free               // 1 3 5, and a lane to drop
    V_SHIFT_LEFT_64 \r2, \r2, 16
.endm

.macro ADD_EVEN_PLACES r0, r1, r2, r3, free
    V_SHIFT_LEFT_64 \r1, \r1, 16
    V_XOR \r0, \r0, \r2
.endm

.macro ALIGN_ODD_PLACES r0, r1, r2, r3, free
    V_SHIFT_RIGHT_64 \r1, \r1, 8
.endm

.macro ADD_ODD_PLACES r0, r1, r2, r3, free
    V_XOR \r0, \r0, \r1
.endm

// The inner Karatsuba. A product of halves is its pair's two products, plus 2^32 times the sum of
// those two and a third: cross_0's low half for `high`, its high half for `low`, and all_0's for
// `middle`. t0 and t1 collect the low and high 64 bits for the first two, and t2 and t3 for the
// last.
SUBROUTINE lea_neon_ghash_sums
    SWAP_HALVES all_2, all_0
    SWAP_HALVES all_3, all_1
    .irp stage, SPLIT_WORDS, ADD_WORDS, SPLIT_LANES, ADD_LANES
        FOR_PAIRS \stage
    .endr
    .irp stage, ADD_EVEN_PLACES, ALIGN_ODD_PLACES, ADD_ODD_PLACES
        FOR_PAIRS \stage
    .endr
    zip1 t0.2d, high_0.2d, low_0.2d
    zip2 t1.2d, high_0.2d, low_0.2d
    SWAP_HALVES t3, middle_0
    V_XOR all_0, all_0, middle_0
    V_XOR cross_0, cross_0, t0
    V_XOR all_0, all_0, t3
    V_XOR cross_0, cross_0, t1
    V_SHIFT_LEFT_64 t2, all_0, 32
    V_SHIFT_RIGHT_64 all_0, all_0, 32
    V_SHIFT_LEFT_64 t4, cross_0, 32
    V_SHIFT_RIGHT_64 cross_0, cross_0, 32
    ACCUMULATE t2, t3, middle_0, all_0
    ACCUMULATE t0, t1, t4, cross_0
    zip1 middle.2d, t2.2d, t3.2d
    zip1 high.2d, t0.2d, t1.2d
    zip2 low.2d, t0.2d, t1.2d
END_SUBROUTINE lea_neon_ghash_sums

.macro END_SUMS
    bl lea_neon_ghash_sums
.endm

DEFINE_GHASH neon, 0, STORE_POWER, SHIFT_BY_MODULUS
