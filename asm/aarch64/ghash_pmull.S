// GHASH on the 64-bit PMULL of the cryptographic extension.
//
// Besides the registers in ghash.inc's table:
//
//     v16 to v18  power_0 to power_2: a power's low half, high half and their XOR, then products

    .arch armv8-a+crypto

#include "ghash.inc"

VECTOR power_0, 16
VECTOR power_1, 17
VECTOR power_2, 18

.set POWERS, 16
.set POWER_BYTES, 48

.macro BEGIN_SUMS
    V_ZERO low
    V_ZERO middle
    V_ZERO high
.endm

.macro ADD_PRODUCT
    ld1 {power_0.2d, power_1.2d, power_2.2d}, [powers], #POWER_BYTES
    SWAP_HALVES temp, text
    pmull2 power_0.1q, power_0.2d, text.2d
    pmull power_1.1q, power_1.1d, text.1d
    V_XOR temp, temp, text
    V_XOR low, low, power_0
    pmull power_2.1q, power_2.1d, temp.1d
    V_XOR high, high, power_1
    V_XOR middle, middle, power_2
.endm

.macro END_SUMS
.endm

.macro TIMES_MODULUS from
    mov address, #0xc200000000000000
    fmov product_low, address
    pmull product.1q, product.1d, \from\().1d
.endm

DEFINE_GHASH pmull, 0, STORE_HALVES, TIMES_MODULUS
