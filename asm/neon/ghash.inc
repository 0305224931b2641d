// GHASH, apart from its multiplication. ../x86_64/ghash.inc explains the arithmetic: a chunk's
// products with the powers of the hash key are summed, by Karatsuba's method, and reduced once.
//
// A block is held with its high half first, as it loads, and a product with its low half first.
// Before DEFINE_GHASH, the including file defines how to multiply:
//
//   BEGIN_SUMS      starts a chunk
//   ADD_PRODUCT     takes `text` times the power at `powers`, and advances that
//   END_SUMS        leaves the chunk's three sums in `low`, `middle` and `high`
//   TIMES_MODULUS   sets `product` to its argument's low half times x^63 + x^62 + x^57

#include "abi.inc"
#include "vector.inc"

// struct lea_ghash_key: H^POWERS down to H. Each is its low half, its high half and their XOR, and
// each of those fills a vector by coming twice.
.set POWERS, 16
.set POWER_BYTES, 48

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
.macro FOLD from, into
    TIMES_MODULUS \from
    SWAP_HALVES temp, \from
    V_XOR \into, \into, temp
    V_XOR \into, \into, product
.endm

// Leaves the chunk's result in `sum`.
.macro REDUCE
    END_SUMS
    V_XOR middle, middle, high
    V_XOR middle, middle, low
    FOLD low, middle
    FOLD middle, high
    SWAP_HALVES sum, high
.endm

// From `sum`, just below `in`, which it moves there.
.macro SAVE_POWER
    SWAP_HALVES temp, sum
    V_EXTRACT low, sum, temp, 8
    V_EXTRACT high, temp, sum, 8
    V_XOR middle, low, high
    sub in, in, #POWER_BYTES
    mov address, in
    V_STORE low, address
    V_STORE high, address
    V_STORE middle, address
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

.macro DEFINE_GHASH name, scratch
FUNCTION lea_\name\()_ghash_init, 2, 1, \scratch
    V_ZERO zero
    add powers_end, key, #POWERS * POWER_BYTES
    mov in, powers_end
    SCALE_HASH_KEY
    b .Lsave
.Lnext_power:
    sub powers, powers_end, #POWER_BYTES
    BEGIN_SUMS
    V_COPY text, sum
    ADD_PRODUCT
    REDUCE
.Lsave:
    SAVE_POWER
    cmp in, key
    bne .Lnext_power
END_FUNCTION lea_\name\()_ghash_init

FUNCTION lea_\name\()_ghash_update, 4, 1, \scratch
    cmp blocks, #0
    beq .Lreturn
    V_ZERO zero
    add powers_end, key, #POWERS * POWER_BYTES
    mov address, digest
    V_LOAD sum, address
    V_SWAP_BYTES_64 sum, sum
.Lchunk:
    // A short chunk starts at a lower power, so that each ends at H.
    mov powers, key
    subs blocks, blocks, #POWERS
    bhs .Lbegin
    add address, blocks, blocks, lsl #1
    sub powers, key, address, lsl #4
.Lbegin:
    BEGIN_SUMS
    V_LOAD text, in
    V_SWAP_BYTES_64 text, text
    V_XOR text, text, sum
    b .Lmultiply
.Lblock:
    V_LOAD text, in
    V_SWAP_BYTES_64 text, text
.Lmultiply:
    ADD_PRODUCT
    cmp powers, powers_end
    bne .Lblock
    REDUCE
    cmp blocks, #0
    bgt .Lchunk
    V_SWAP_BYTES_64 sum, sum
    V_STORE sum, digest
.Lreturn:
END_FUNCTION lea_\name\()_ghash_update
.endm
