// SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
// ECB, both ways.

.macro ECB_PASS groups, direction
    LOAD_GROUPS \groups
    ROUNDS \direction, \groups
    STORE_GROUPS \groups
.endm

.irp direction, encrypt, decrypt
BEGIN_KERNEL ecb_\direction, 4, 0
    RUN_PASSES ecb_\direction, ECB_PASS, \direction
END_KERNEL ecb_\direction
.endr
