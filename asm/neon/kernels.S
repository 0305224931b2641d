// SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
// The NEON back end's parallel kernels: up to 24 blocks a pass on AArch64, and 12 on 32-bit Arm.
// The architecture's own folder supplies abi.inc and vector.inc.
//
// General registers are xN on AArch64 and rN on 32-bit Arm, and vectors are vN and qN.
//
//     0           key
//     1, 2        out and in, which advance with each store and load
//     3           blocks: those left after this pass, or at most zero in the last
//     4           state: the IV, counter block or tweak
//     5           sector_blocks, in the sector kernels
//     6           in_last: the blocks in this pass's last group
//     7           the mode's: ciphertext in CBC, counter in CTR, newest_tweaks in XTS.
//                 cbc_lanes.inc has its own table
//     8           left_in_sector, in the sector kernels
//     9, 10, 12   keys, other_keys and address, which the rounds change
//
//     vector      in the rounds                                   outside them
//     0, 1        key_a, key_b (0 is also temp2 on 32-bit Arm)    spare0, spare1
//     2, 3        temp0, temp1                                    spare2, spare3
//     4 to 15     groups 0 to 2                                   the same
//     16 to 27    groups 3 to 5, on AArch64                       the same
//     28 to 31    temp2 to temp5, on AArch64                      unused

#include "abi.inc"
#include "vector.inc"

GENERAL key, 0
GENERAL out, 1
GENERAL in, 2
GENERAL blocks, 3
GENERAL state, 4
GENERAL sector_blocks, 5
GENERAL in_last, 6
GENERAL ciphertext, 7                   // in CBC
GENERAL counter, 7                      // in CTR
GENERAL newest_tweaks, 7                // in XTS
GENERAL left_in_sector, 8
GENERAL keys, 9
GENERAL other_keys, 10
GENERAL address, 12

#include "key.inc"
#include "rounds.inc"
#include "passes.inc"

#include "ecb.inc"
#include "cbc.inc"
#include "cbc_lanes.inc"
#include "ctr.inc"
#include "xts.inc"
