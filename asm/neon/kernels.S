// The NEON back end's parallel kernels: up to 24 blocks a pass on AArch64, and 12 on 32-bit Arm.
// The architecture's own folder supplies abi.inc and vector.inc.

#include "abi.inc"
#include "vector.inc"

// The arguments...
GENERAL key, 0
GENERAL out, 1
GENERAL in, 2
GENERAL blocks, 3
GENERAL state, 4
GENERAL sector_blocks, 5
// ...and the rest. The rounds change the last three.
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
#include "ctr.inc"
#include "xts.inc"
