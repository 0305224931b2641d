// The modes. Work that goes block by block, such as XTS's tweaks, passes through the stage, and so
// doesn't depend on the vector length. Most of it runs on the integer units, which the rounds leave
// idle.

// ECB, both ways.

.macro ECB_PASS direction
    TRANSFER load, in
    bl lea_sve2_\direction
    TRANSFER store, out
.endm

.irp direction, encrypt, decrypt
BEGIN_KERNEL ecb_\direction, \direction, 0
    RUN_PASSES ECB_PASS, \direction
END_KERNEL ecb_\direction
.endr

// CTR with a 32-bit counter. The counter blocks are built as groups.

GENERAL counter, 10
GENERAL vector_blocks, 11

// spare0 has the group's counts, and spare1 the blocks in a group.
.macro COUNTER_GROUP g, unused
    .irp word, 0, 1, 2
        BROADCAST x\g\()_\word, state, (4 * \word)
    .endr
    revb x\g\()_3.s, p0/m, spare0.s
    add spare0.s, spare0.s, spare1.s
.endm

.macro CTR_PASS unused
    mov at_32, counter_32
    .irp vector, spare0.s, spare1.s, spare2.s, spare3.s
        index \vector, at_32, #1
        add at_32, at_32, vector_blocks_32
    .endr
    zip1 spare0.s, spare0.s, spare2.s
    zip1 spare1.s, spare1.s, spare3.s
    zip1 spare0.s, spare0.s, spare1.s           // in the order of TRANSPOSE
    sub at_32, at_32, counter_32
    dup spare1.s, at_32
    FOR_GROUPS GROUPS, COUNTER_GROUP
    add counter, counter, pass_size, lsr #4
    bl lea_sve2_encrypt
    TRANSFER store, out, in
.endm

BEGIN_KERNEL ctr32, encrypt, 0
    ldr counter_32, [state, #12]
    rev counter_32, counter_32
    rdvl vector_blocks, #1
    lsr vector_blocks, vector_blocks, #4
    RUN_PASSES CTR_PASS
    rev counter_32, counter_32
    str counter_32, [state, #12]
END_KERNEL ctr32

// CBC decryption. In place, the stores destroy the ciphertext, so the stage keeps a copy, after the
// block that comes before the pass.

.macro CBC_DECRYPT_PASS unused
    ldr q0, [state]
    str q0, [sp]
    mov text, in
    add mask, sp, #16
    mov at, #0
2:  PREDICATE_GROUP
    LOAD_VECTORS spare0, spare1, spare2, spare3, text
    STORE_VECTORS spare0, spare1, spare2, spare3, mask
    cmp at, pass_size
    blo 2b
    TRANSFER load, in
    bl lea_sve2_decrypt
    TRANSFER store, out, sp
    ldr q0, [sp, pass_size]
    str q0, [state]
.endm

BEGIN_KERNEL cbc_decrypt, decrypt, 1
    RUN_PASSES CBC_DECRYPT_PASS
END_KERNEL cbc_decrypt

// XTS, both ways, on one unit or on many sectors. The stage holds the pass's tweaks.

GENERAL tweak_low, 10                           // the next block's tweak
GENERAL tweak_high, 11
GENERAL left_in_sector, 12                      // in blocks
GENERAL modulus, 13                             // its low terms: x^7 + x^2 + x + 1
GENERAL reduction, 8

// XTS_PASS direction, whether `state` is a table with a tweak for each sector
.macro XTS_PASS direction, has_sectors
    mov at, sp
    add text, sp, pass_size
2:
    .if \has_sectors
        subs left_in_sector, left_in_sector, #1
        bhs 3f
        ldp tweak_low, tweak_high, [state], #16
        sub left_in_sector, sector_blocks, #1
3:
    .endif
    stp tweak_low, tweak_high, [at], #16
    and reduction, modulus, tweak_high, asr #63
    adds tweak_low, tweak_low, tweak_low
    adc tweak_high, tweak_high, tweak_high
    eor tweak_low, tweak_low, reduction
    cmp at, text                                // which also replaces the secret carry
    bne 2b
    TRANSFER load, in, sp
    bl lea_sve2_\direction
    TRANSFER store, out, sp
.endm

.irp direction, encrypt, decrypt
BEGIN_KERNEL xts_\direction, \direction, 1
    mov modulus, #0x87
    ldp tweak_low, tweak_high, [state]
    RUN_PASSES XTS_PASS, \direction, 0
    stp tweak_low, tweak_high, [state]
END_KERNEL xts_\direction

BEGIN_KERNEL xts_\direction\()_sectors, \direction, 1
    mov modulus, #0x87
    mov left_in_sector, #0
    RUN_PASSES XTS_PASS, \direction, 1
END_KERNEL xts_\direction\()_sectors
.endr

// CBC encryption of many messages. A pass takes its messages from their first block to their last,
// and the stage holds their chains. `left` and `pass_size` count 16 bytes for each message.

GENERAL lanes, 1                                // the struct lea_lane of the pass's first message
GENERAL text_from, 2                            // the offsets of the text in every message
GENERAL text_to, 4
GENERAL position, 10                            // the offset of this turn's blocks
GENERAL lane, 11
GENERAL address, 12

.set LANE_IN, 0
.set LANE_OUT, 8
.set LANE_CHAIN, 16
.set LANE_BYTES, 32

// FOR_MESSAGES member ... END_FOR_MESSAGES: a loop, with `address` from that member of a lane, and
// the message's chain at [sp, at].
.macro FOR_MESSAGES member
    mov lane, lanes
    mov at, #0
3:  ldr address, [lane, #\member]
    add lane, lane, #LANE_BYTES
.endm

.macro END_FOR_MESSAGES
    add at, at, #16
    cmp at, pass_size
    bne 3b
.endm

BEGIN_KERNEL cbc_encrypt_lanes, encrypt, 1
    cmp text_from, text_to
    bhs 9f
8:  CHOOSE_PASS
    FOR_MESSAGES LANE_CHAIN
        ldr q0, [address]
        str q0, [sp, at]
    END_FOR_MESSAGES
    mov position, text_from
2:  FOR_MESSAGES LANE_IN
        ldr q0, [sp, at]
        ldr q1, [address, position]
        eor v0.16b, v0.16b, v1.16b
        str q0, [sp, at]
    END_FOR_MESSAGES
    TRANSFER load, sp
    bl lea_sve2_encrypt
    TRANSFER store, sp
    FOR_MESSAGES LANE_OUT
        ldr q0, [sp, at]
        str q0, [address, position]
    END_FOR_MESSAGES
    add position, position, #16
    cmp position, text_to
    blo 2b
    FOR_MESSAGES LANE_CHAIN
        ldr q0, [sp, at]
        str q0, [address]
    END_FOR_MESSAGES
    mov lanes, lane
    cbnz left, 8b
9:
END_KERNEL cbc_encrypt_lanes
