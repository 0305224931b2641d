// GHASH for 32-bit Arm, which multiplies only bytes without carries. It uses no table lookup, and
// no integer multiplication, whose time depends on the operands on some cores.
//
// The product of two 64-bit halves is 64 products of bytes. Multiplying one half by the other,
// rotated by r bytes, gives eight of them: those of bytes i and (i + r) mod 8. Moving them to their
// places is linear, so each r's products are summed over the whole chunk and moved only once.
//
// Eight sums fill half of the registers, so Karatsuba's three products take turns, over a
// copy of the chunk in the scratch space.
//
// Besides the registers in ghash.inc's table:
//
//     general 6       staged: the place in that copy
//     7               first_power: where the chunk's powers start
//     vector 8 to 15  rotated0 to rotated7: the sum for each r

#include "ghash.inc"

GENERAL staged, 6
GENERAL first_power, 7

VECTOR rotated0, 8
VECTOR rotated1, 9
VECTOR rotated2, 10
VECTOR rotated3, 11
VECTOR rotated4, 12
VECTOR rotated5, 13
VECTOR rotated6, 14
VECTOR rotated7, 15

.set POWERS, 16
.set POWER_BYTES, 48

.macro BEGIN_SUMS
    mov staged, sp
    mov first_power, powers
.endm

.macro ADD_PRODUCT
    V_STORE text, staged
    add powers, powers, #POWER_BYTES
.endm

// Four rotations at a time, so that a core that issues in order has something to do meanwhile. That
// borrows `sum` and `zero`. A power's half comes twice, so a load that starts r bytes in rotates
// it.
.macro ADD_ROTATIONS term, a, b, c, d
    V_LOAD_HALF product, powers, (16 * \term + \a)
    V_LOAD_HALF temp, powers, (16 * \term + \b)
    V_LOAD_HALF sum, powers, (16 * \term + \c)
    V_LOAD_HALF zero, powers, (16 * \term + \d)
    .irp register, product, temp, sum, zero
        V_MULTIPLY_BYTES \register, \register, text
    .endr
    V_XOR rotated\a, rotated\a, product
    V_XOR rotated\b, rotated\b, temp
    V_XOR rotated\c, rotated\c, sum
    V_XOR rotated\d, rotated\d, zero
.endm

// Lane i belongs r bytes further up, or 8 - r bytes further down if i + r came round.
.macro MOVE_INTO_PLACE to, r
    V_EXTRACT product, zero, rotated\r, (16 - 2 * \r)
    V_EXTRACT temp, rotated\r, zero, (16 - 2 * \r)
    V_EXTRACT product, product, zero, \r
    V_EXTRACT temp, zero, temp, (8 + \r)
    V_XOR rotated0, rotated0, product
    V_XOR \to, rotated0, temp
.endm

// SUM_TERM result, which of a power's three vectors it is made from.
.macro SUM_TERM to, term
    .irp r, 0, 1, 2, 3, 4, 5, 6, 7
        V_ZERO rotated\r
    .endr
    mov staged, sp
    mov powers, first_power
1:  V_LOAD_HALF text, staged, (8 * (1 - (\term & 1)))
    .if \term == 2
        V_LOAD_HALF temp, staged, 0
        V_XOR text, text, temp
    .endif
    ADD_ROTATIONS \term, 0, 1, 2, 3
    ADD_ROTATIONS \term, 4, 5, 6, 7
    add staged, staged, #16
    add powers, powers, #POWER_BYTES
    cmp powers, powers_end
    bne 1b
    V_ZERO zero
    .irp r, 1, 2, 3, 4, 5, 6
        MOVE_INTO_PLACE rotated0, \r
    .endr
    MOVE_INTO_PLACE \to, 7
.endm

SUBROUTINE lea_neon_ghash_sums
    SUM_TERM low, 0
    SUM_TERM high, 1
    SUM_TERM middle, 2
END_SUBROUTINE lea_neon_ghash_sums

.macro END_SUMS
    bl lea_neon_ghash_sums
.endm

DEFINE_GHASH neon, (POWERS * 16), STORE_HALVES, SHIFT_BY_MODULUS
