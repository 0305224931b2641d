// SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
// The serial kernels, in general registers.
//
// Arm rotates an operand for free, so a step leaves its result unrotated and those that read it do
// the rotation. Between rounds, X0 to X3 owe the rotations of steps 0, 1, 2 and 0.
//
//     0 to 2    keys (which moves through the rounds), out or the MAC, in
//     3 to 8    key0 to key5, a round's keys and then its operands; on entry, blocks and state
//     9 to 12   word0 to word3, the block
//     13        keys_end, where the rounds stop

#include "abi.inc"
#include "key.inc"

GENERAL keys, 0
GENERAL out, 1
GENERAL in, 2
// The fourth and fifth arguments arrive in the registers of the first two keys.
GENERAL blocks, 3
GENERAL state, 4
WORD key0, 3
WORD key1, 4
WORD key2, 5
WORD key3, 6
WORD key4, 7
WORD key5, 8
WORD word0, 9
WORD word1, 10
WORD word2, 11
WORD word3, 12
GENERAL keys_end, 13

.set OWED_0, 32 - ROTATION_0            // to the right
.set OWED_1, 32 - ROTATION_1
.set OWED_2, 32 - ROTATION_2
.set OWED_3, OWED_0

.macro ROUND a, b, c, d
    LOAD_SIX_WORDS keys, key0, key1, key2, key3, key4, key5
    eor key5, key5, word\d, ror #OWED_3
    eor key4, key4, word\c, ror #OWED_2
    eor key3, key3, word\c, ror #OWED_2
    eor key2, key2, word\b, ror #OWED_1
    eor key1, key1, word\b, ror #OWED_1
    eor key0, key0, word\a, ror #OWED_0
    add word\d, key4, key5
    add word\c, key2, key3
    add word\b, key0, key1
.endm

// Leaves `keys` at `keys_end`.
.macro ENCRYPT
    .irp n, 0, 1, 2, 3
        ror word\n, word\n, #32 - OWED_\n
    .endr
1:  ROUND 0, 1, 2, 3
    ROUND 1, 2, 3, 0
    ROUND 2, 3, 0, 1
    ROUND 3, 0, 1, 2
    cmp keys, keys_end
    bne 1b
    .irp n, 0, 1, 2, 3
        ror word\n, word\n, #OWED_\n
    .endr
.endm

.macro FIND_KEYS_END
    THREE_TIMES_ROUNDS keys_end, keys
    add keys_end, keys, keys_end, lsl #3
.endm

.macro TRANSFER_BLOCK mnemonic, registers, pointer
    .irp n, 0, 1, 2, 3
        \mnemonic \registers\n, [\pointer, #4 * \n]
    .endr
.endm

FUNCTION lea_scalar_encrypt_block, 3, 0, 0
    FIND_KEYS_END
    TRANSFER_BLOCK ldr, word, in
    ENCRYPT
    TRANSFER_BLOCK str, word, out
END_FUNCTION lea_scalar_encrypt_block

// Each difference goes on to the next step before it gets its own key, to keep the chain short.
.macro UNDO_ROUND a, b, c, d
    sub keys_end, keys_end, #2 * ROUND_BYTES
    LOAD_SIX_WORDS keys_end, key0, key1, key2, key3, key4, key5
    ror word\b, word\b, #ROTATION_0
    ror word\c, word\c, #ROTATION_1
    ror word\d, word\d, #ROTATION_2
    eor key0, key0, word\a
    eor key2, key2, key1
    eor key4, key4, key3
    sub word\b, word\b, key0
    eor key2, key2, word\b
    sub word\c, word\c, key2
    eor key4, key4, word\c
    sub word\d, word\d, key4
    eor word\b, word\b, key1
    eor word\c, word\c, key3
    eor word\d, word\d, key5
.endm

// Here `keys_end` moves, and stays a round above those still to undo.
FUNCTION lea_scalar_decrypt_block, 3, 0, 0
    FIND_KEYS_END
    add keys_end, keys_end, #ROUND_BYTES
    add keys, keys, #ROUND_BYTES
    TRANSFER_BLOCK ldr, word, in
1:  UNDO_ROUND 3, 0, 1, 2
    UNDO_ROUND 2, 3, 0, 1
    UNDO_ROUND 1, 2, 3, 0
    UNDO_ROUND 0, 1, 2, 3
    cmp keys, keys_end
    bne 1b
    TRANSFER_BLOCK str, word, out
END_FUNCTION lea_scalar_decrypt_block

// On 32-bit Arm the rounds leave no register for the loop, so it keeps these in the scratch space.
.set SAVED_KEYS, 0
.set SAVED_STATE, POINTER_BYTES
.set OUT_END, 2 * POINTER_BYTES

FUNCTION lea_scalar_cbc_encrypt, 5, 0, 32
    FIND_KEYS_END
    add blocks, out, blocks, lsl #4
    str keys, [sp, #SAVED_KEYS]
    str state, [sp, #SAVED_STATE]
    str blocks, [sp, #OUT_END]
    TRANSFER_BLOCK ldr, word, state
    b 3f
2:  TRANSFER_BLOCK ldr, key, in
    ldr keys, [sp, #SAVED_KEYS]
    .irp n, 0, 1, 2, 3
        eor word\n, word\n, key\n
    .endr
    ENCRYPT
    ldr blocks, [sp, #OUT_END]
    TRANSFER_BLOCK str, word, out
    add in, in, #16
    add out, out, #16
3:  cmp out, blocks
    bne 2b
    ldr state, [sp, #SAVED_STATE]
    TRANSFER_BLOCK str, word, state
END_FUNCTION lea_scalar_cbc_encrypt

.set IN_END, POINTER_BYTES

FUNCTION lea_scalar_cbc_mac, 4, 0, 16
    FIND_KEYS_END
    add blocks, in, blocks, lsl #4
    str keys, [sp, #SAVED_KEYS]
    str blocks, [sp, #IN_END]
    TRANSFER_BLOCK ldr, word, out
    b 3f
2:  TRANSFER_BLOCK ldr, key, in
    ldr keys, [sp, #SAVED_KEYS]
    .irp n, 0, 1, 2, 3
        eor word\n, word\n, key\n
    .endr
    ENCRYPT
    ldr blocks, [sp, #IN_END]
    add in, in, #16
3:  cmp in, blocks
    bne 2b
    TRANSFER_BLOCK str, word, out
END_FUNCTION lea_scalar_cbc_mac
