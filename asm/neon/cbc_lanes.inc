// SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
// CBC encryption of many messages, one in each lane. A pass takes its messages from their first
// block to their last, so their chains stay in the groups, transposed.
//
//     1           lanes: the struct lea_lane of this pass's first message
//     2, 4        text_from and text_to: the offsets of the text in every message
//     3, 6        blocks and in_last, which here are messages
//     7           position: the offset of this turn's blocks
//     12          address: a pointer from `lanes`

GENERAL lanes, 1
GENERAL text_from, 2
GENERAL text_to, 4
GENERAL position, 7

.set LANE_IN, 0
.set LANE_OUT, POINTER_BYTES
.set LANE_CHAIN, 2 * POINTER_BYTES
.set LANE_BYTES, 4 * POINTER_BYTES

// TRANSFER_LANES ld or st, group, groups, member, four registers: a block of each of its messages.
.macro TRANSFER_LANES direction, g, groups, member, a, b, c, d
    .irp lane, 0, 1, 2, 3
        .if \g == \groups - 1 && \lane > 0
            cmp in_last, #\lane
            bls 9f
        .endif
        ldr address, [lanes, #(4 * \g + \lane) * LANE_BYTES + \member]
        .if \member != LANE_CHAIN
            add address, address, position
        .endif
        V_MOVE_BLOCK \direction, \lane, \a, \b, \c, \d, address
    .endr
9:
.endm

.macro TRANSFER_CHAINS g, groups, direction, member
    TRANSFER_LANES \direction, \g, \groups, \member, x\g\()_0, x\g\()_1, x\g\()_2, x\g\()_3
.endm

.macro XOR_PLAINTEXT g, groups
    TRANSFER_LANES ld, \g, \groups, LANE_IN, spare0, spare1, spare2, spare3
    XOR_SPARES \g
.endm

.macro CBC_LANES_PASS groups, unused
    FOR_GROUPS \groups, TRANSFER_CHAINS, \groups, ld, LANE_CHAIN
    mov position, text_from
2:  FOR_GROUPS \groups, XOR_PLAINTEXT, \groups
    ROUNDS encrypt, \groups
    FOR_GROUPS \groups, TRANSFER_CHAINS, \groups, st, LANE_OUT
    add position, position, #16
    cmp position, text_to
    blo 2b
    FOR_GROUPS \groups, TRANSFER_CHAINS, \groups, st, LANE_CHAIN
    add lanes, lanes, #4 * \groups * LANE_BYTES
.endm

BEGIN_KERNEL cbc_encrypt_lanes, 5, 0
    cmp text_from, text_to
    bhs LOCAL(return_cbc_encrypt_lanes)
    RUN_PASSES cbc_encrypt_lanes, CBC_LANES_PASS
END_KERNEL cbc_encrypt_lanes
