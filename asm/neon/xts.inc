// SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
// XTS, both ways, on one unit or on many sectors. As on x86, tweaks are kept as groups.
//
// The scratch space holds the tweaks of each group in the pass, and of the group after it. Those
// being worked on borrow the registers of the widest pass's last group, until that is loaded.
//
//     newest_tweaks       the address there of the last group computed
//     tweak0 to tweak3    the four words of four tweaks: v24 to v27, or q12 to q15 on 32-bit Arm
//     spare0              the carry, c below
//     spare1              bits on their way to another word
//     spare2              the reduction, r below; for the first tweaks, the left shifts before that
//     spare3              x^2 + x + 1; for the first tweaks, the right shifts before that
//
// ../x86_64/xts.inc derives a tweak's words t0 to t3 times x^n. Here n is at most 4:
//
//     c   = t3 >> (32 - n)
//     tw' = tw << n | t(w-1) >> (32 - n)      for w = 3, 2, 1
//     t0' = t0 << n ^ r,  where r = c (x^2 + x + 1) + c x^7
//
// c has at most 4 bits, so the first term of r has at most 6, and is one carry-less product within
// a byte. The second starts at bit 7. They don't overlap, so a shift that inserts c above the low 7
// bits adds them. For c = 0b1001, the product is 0b111111, and r is 0b1001_0111111.

.set GROUP_BYTES, 64
.set XTS_SCRATCH, (GROUPS + 1) * GROUP_BYTES

.irp number, 12, 13, 14, 15, 24, 25, 26, 27
    .irp n, 0, 1, 2, 3
        .if \number == 4 * GROUPS + \n
            VECTOR tweak\n, \number
        .endif
    .endr
.endr

.macro SET_LOW_TERMS
    V_CONSTANT spare3, 7
.endm

// Multiplies by x^4, for the next group. Results are used as late as they can be.
.macro ADVANCE_TWEAKS
    V_SHIFT_RIGHT spare0, tweak3, 28                // c
    V_SHIFT_LEFT tweak3, tweak3, 4
    V_SHIFT_LEFT spare1, tweak0, 4                  // t0 << 4
    V_SHIFT_RIGHT_INTO tweak3, tweak2, 28           // t3'
    V_MULTIPLY_WITHIN_BYTES spare2, spare0, spare3  // c (x^2 + x + 1)
    V_SHIFT_LEFT tweak2, tweak2, 4
    V_SHIFT_RIGHT_INTO tweak2, tweak1, 28           // t2'
    V_SHIFT_LEFT tweak1, tweak1, 4
    V_SHIFT_LEFT_INTO spare2, spare0, 7             // r
    V_SHIFT_RIGHT_INTO tweak1, tweak0, 28           // t1'
    V_XOR tweak0, spare1, spare2                    // t0'
.endm

// tw', with each lane's n in spare2 and n - 32 in spare3.
.macro SHIFT_IN word, below
    V_SHIFT_BY spare1, \below, spare3
    V_SHIFT_BY \word, \word, spare2
    V_XOR \word, \word, spare1
.endm

// The tweak at `state`, times x^0 to x^3: each lane takes its own number as n. A negative count
// shifts right, and lane 0's shift by -32 gives zero, as the formulas need. Changes `keys`.
SUBROUTINE lea_neon_first_tweaks
    .irp word, 0, 1, 2, 3
        V_BROADCAST tweak\word, state, (4 * \word)
    .endr
    mov keys_32, #0
    COUNT_LANES spare2, keys_32
    V_CONSTANT spare3, 32
    V_SUBTRACT spare3, spare2, spare3
    V_SHIFT_BY spare0, tweak3, spare3
    SHIFT_IN tweak3, tweak2
    SHIFT_IN tweak2, tweak1
    SHIFT_IN tweak1, tweak0
    V_SHIFT_BY tweak0, tweak0, spare2
    SET_LOW_TERMS
    V_MULTIPLY_WITHIN_BYTES spare2, spare0, spare3
    V_SHIFT_LEFT_INTO spare2, spare0, 7
    V_XOR tweak0, tweak0, spare2
END_SUBROUTINE lea_neon_first_tweaks

.macro LOAD_NEWEST_TWEAKS
    V_LOAD_FOUR tweak0, tweak1, tweak2, tweak3, newest_tweaks
    SET_LOW_TERMS
    mov newest_tweaks, sp
.endm

.macro SAVE_TWEAKS
    V_STORE_FOUR tweak0, tweak1, tweak2, tweak3, newest_tweaks
.endm

.macro XOR_TWEAKS g, unused
    V_LOAD_FOUR spare0, spare1, spare2, spare3, address
    XOR_SPARES \g
.endm

.macro LOAD_AND_MASK g, groups
    .if \g < GROUPS - 1
        LOAD_GROUP \g, \groups
    .endif
    SAVE_TWEAKS
    .if \g < GROUPS - 1
        .irp word, 0, 1, 2, 3
            V_XOR x\g\()_\word, x\g\()_\word, tweak\word
        .endr
    .endif
.endm

.macro FINISH_PASS groups, direction
    sub newest_tweaks, newest_tweaks, #GROUP_BYTES
    .if \groups == GROUPS
        add address, sp, #(GROUPS - 1) * GROUP_BYTES
        .irp g, 2, 5
            .if \g == GROUPS - 1
                LOAD_GROUP \g, \groups
                XOR_TWEAKS \g
            .endif
        .endr
    .endif
    ROUNDS \direction, \groups
    mov address, sp
    FOR_GROUPS \groups, XOR_TWEAKS
    STORE_GROUPS \groups
.endm

.macro MASK_AND_ADVANCE g, groups
    LOAD_AND_MASK \g, \groups
    ADVANCE_TWEAKS
.endm

.macro XTS_PASS groups, direction
    LOAD_NEWEST_TWEAKS
    FOR_GROUPS \groups, MASK_AND_ADVANCE, \groups
    SAVE_TWEAKS
    FINISH_PASS \groups, \direction
.endm

// Writes back the tweak of the block after the last: in the newest group, or in the one before.
.macro RETURN_TWEAK
    cmp in_last, #4
    beq 1f
    sub newest_tweaks, newest_tweaks, #GROUP_BYTES
    add newest_tweaks, newest_tweaks, in_last, lsl #2
1:
    .irp word, 0, 1, 2, 3
        ldr address_32, [newest_tweaks, #16 * \word]
        str address_32, [state, #4 * \word]
    .endr
.endm

// Passes run on across the ends of sectors, which fall between groups.
.macro ADVANCE_AND_MASK g, groups
    subs left_in_sector, left_in_sector, #4
    bhs 2f
    bl lea_neon_first_tweaks
    add state, state, #16
    add left_in_sector, left_in_sector, sector_blocks
    b 3f
2:  ADVANCE_TWEAKS
3:  LOAD_AND_MASK \g, \groups
.endm

.macro SECTORS_PASS groups, direction
    LOAD_NEWEST_TWEAKS
    FOR_GROUPS \groups, ADVANCE_AND_MASK, \groups
    FINISH_PASS \groups, \direction
.endm

.irp direction, encrypt, decrypt
BEGIN_KERNEL xts_\direction, 5, XTS_SCRATCH
    bl lea_neon_first_tweaks
    mov newest_tweaks, sp
    SAVE_TWEAKS
    mov newest_tweaks, sp
    RUN_PASSES xts_\direction, XTS_PASS, \direction
    RETURN_TWEAK
END_KERNEL xts_\direction

BEGIN_KERNEL xts_\direction\()_sectors, 6, XTS_SCRATCH
    mov newest_tweaks, sp
    mov left_in_sector, #0
    RUN_PASSES xts_\direction\()_sectors, SECTORS_PASS, \direction
END_KERNEL xts_\direction\()_sectors
.endr
