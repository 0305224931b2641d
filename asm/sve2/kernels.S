// The SVE2 back end's parallel kernels, for any vector length. A pass has up to six groups, which
// is 24 blocks with 128-bit vectors.
//
//     x0          key
//     x1, x2      out and in: the start of this pass's text
//     x3          blocks, and then left: the bytes after this pass
//     x4          state: the IV, counter block or tweak
//     x5          sector_blocks, in the sector kernels
//     x6          pass_size, in bytes
//     x7 to x9    scratch for the subroutines, and the arguments `text` and `mask`
//     x10 to x13  the mode's: see modes.inc
//
//     z0 to z23   groups 0 to 5
//     z24 to z31  round keys in the rounds, and spare0 to spare7 outside them
//     p0          every lane
//     p1 to p4    the bytes of a group's four vectors that lie within the pass
//
// The stack holds the encryption keys of rounds.inc, and below them the stage of passes.inc.

    .arch armv8-a+sve2

#include "abi.inc"
#include "key.inc"

GENERAL key, 0
GENERAL out, 1
GENERAL in, 2
GENERAL blocks, 3
GENERAL left, 3
GENERAL state, 4
GENERAL sector_blocks, 5
GENERAL pass_size, 6
GENERAL at, 7
GENERAL mask, 8
GENERAL text, 9

// SCALABLE name, number: names a vector register.
.macro SCALABLE name, number
    \name .req z\number
.endm

#include "rounds.inc"
#include "passes.inc"
#include "modes.inc"
