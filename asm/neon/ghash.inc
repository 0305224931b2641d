// GHASH, apart from its multiplication. ../x86_64/ghash.inc explains the arithmetic: a chunk's
// products with the powers of the hash key are summed, by Karatsuba's method, and reduced once.
//
// A block is held with its high half first, as it loads, and a product with its low half first.
// Before DEFINE_GHASH, the including file defines how to multiply:
//
//   POWERS          how many struct lea_ghash_key holds, from H^POWERS down to H
//   POWER_BYTES     the size of each: 48 or 80
//   BEGIN_SUMS      starts a chunk
//   ADD_PRODUCT     takes `text` times the power at `powers`, and advances that
//   END_SUMS        leaves the chunk's three sums in `low`, `middle` and `high`
//
// DEFINE_GHASH also takes the names of two macros:
//
//   store_power     writes the power in `sum` at `address`, as STORE_HALVES does
//   times_modulus   sets `product` to its argument's low half times x^63 + x^62 + x^57, as
//                   SHIFT_BY_MODULUS does
//
//     general 0       key: the table of powers
//     1               digest; in the init, the hash key
//     2, 3            in and blocks; in the init, `in` is the power last saved
//     4, 5            powers, the next to multiply by, and powers_end
//     12              address: scratch
//     vector 0 to 2   low, middle and high: Karatsuba's three sums
//     3               text: the block being multiplied
//     4, 5            product and temp: scratch
//     6               zero
//     7               sum: the digest so far, or the newest power

#include "abi.inc"
#include "vector.inc"

GENERAL key, 0
GENERAL digest, 1                       // or, in the init, the hash key
GENERAL in, 2
GENERAL blocks, 3
GENERAL powers, 4
GENERAL powers_end, 5
GENERAL address, 12

VECTOR low, 0
VECTOR middle, 1
VECTOR high, 2
VECTOR text, 3
VECTOR product, 4
VECTOR temp, 5
VECTOR zero, 6
VECTOR sum, 7

.macro SWAP_HALVES to, from
    V_EXTRACT \to, \from, \from, 8
.endm

// XOR_OF_SHIFTS shift, result, operand, three counts. Changes `temp`.
.macro XOR_OF_SHIFTS shift, to, from, a, b, c
    \shift \to, \from, \a
    .irp count, \b, \c
        \shift temp, \from, \count
        V_XOR \to, \to, temp
    .endr
.endm

// Adds the multiple of the modulus that cancels the low half of `from`. `into` is 64 bits higher.
.macro FOLD from, into, times_modulus
    \times_modulus \from
    SWAP_HALVES temp, \from
    V_XOR \into, \into, temp
    V_XOR \into, \into, product
.endm

// Leaves the chunk's result in `sum`.
.macro REDUCE times_modulus
    END_SUMS
    V_XOR middle, middle, high
    V_XOR middle, middle, low
    FOLD low, middle, \times_modulus
    FOLD middle, high, \times_modulus
    SWAP_HALVES sum, high
.endm

// Writes 48 bytes: the low half, the high half and their XOR. Each fills a vector by coming twice.
.macro STORE_HALVES
    SWAP_HALVES temp, sum
    V_EXTRACT low, sum, temp, 8
    V_EXTRACT high, temp, sum, 8
    V_XOR middle, low, high
    V_STORE low, address
    V_STORE high, address
    V_STORE middle, address
.endm

// A `times_modulus` that needs no multiplication. Changes `text`.
.macro SHIFT_BY_MODULUS from
    XOR_OF_SHIFTS V_SHIFT_LEFT_64, product, \from, 63, 62, 57
    XOR_OF_SHIFTS V_SHIFT_RIGHT_64, text, \from, 1, 2, 7
    SWAP_HALVES product, product
    V_EXTRACT product, product, text, 8
.endm

// Sets `sum` to the hash key times x: a rotation, and the modulus's other terms if a bit came round.
.macro SCALE_HASH_KEY
    V_LOAD text, digest
    V_SWAP_BYTES_64 text, text
    V_SHIFT_RIGHT_64 low, text, 63
    V_SHIFT_LEFT_64 sum, text, 1
    SWAP_HALVES low, low
    V_XOR sum, sum, low
    V_EXTRACT low, low, zero, 8
    XOR_OF_SHIFTS V_SHIFT_LEFT_64, product, low, 63, 62, 57
    V_XOR sum, sum, product
.endm

.macro DEFINE_GHASH name, scratch, store_power, times_modulus
FUNCTION lea_\name\()_ghash_init, 2, 1, \scratch
    V_ZERO zero
    add powers_end, key, #POWERS * POWER_BYTES
    mov in, powers_end
    SCALE_HASH_KEY
    b LOCAL(save)
LOCAL(next_power):
    sub powers, powers_end, #POWER_BYTES
    BEGIN_SUMS
    V_COPY text, sum
    ADD_PRODUCT
    REDUCE \times_modulus
LOCAL(save):
    sub in, in, #POWER_BYTES
    mov address, in
    \store_power
    cmp in, key
    bne LOCAL(next_power)
END_FUNCTION lea_\name\()_ghash_init

FUNCTION lea_\name\()_ghash_update, 4, 1, \scratch
    cmp blocks, #0
    beq LOCAL(return)
    V_ZERO zero
    add powers_end, key, #POWERS * POWER_BYTES
    mov address, digest
    V_LOAD sum, address
    V_SWAP_BYTES_64 sum, sum
LOCAL(chunk):
    // A short chunk starts at a lower power, so that each ends at H.
    mov powers, key
    subs blocks, blocks, #POWERS
    bhs LOCAL(begin)
    add address, blocks, blocks, lsl #POWER_BYTES / 32  // three or five times
    sub powers, key, address, lsl #4
LOCAL(begin):
    BEGIN_SUMS
    V_LOAD text, in
    V_SWAP_BYTES_64 text, text
    V_XOR text, text, sum
    b LOCAL(multiply)
LOCAL(block):
    V_LOAD text, in
    V_SWAP_BYTES_64 text, text
LOCAL(multiply):
    ADD_PRODUCT
    cmp powers, powers_end
    bne LOCAL(block)
    REDUCE \times_modulus
    cmp blocks, #0
    bgt LOCAL(chunk)
    V_SWAP_BYTES_64 sum, sum
    V_STORE sum, digest
LOCAL(return):
END_FUNCTION lea_\name\()_ghash_update
.endm
