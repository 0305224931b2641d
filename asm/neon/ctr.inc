// CTR with a 32-bit counter. The counter blocks are built as groups, so only the output is transposed.

// COUNT_LANES register, word: that word and the three after it. Changes `address`.
.macro COUNT_LANES to, first
    .irp lane, 0, 1, 2, 3
        add address_32, \first, #\lane
        V_SET_LANE \to, \lane, address_32
    .endr
.endm

// spare0 has the group's counts, and spare1 their step.
.macro COUNTER_BLOCKS g, unused
    V_SWAP_BYTES x\g\()_3, spare0
    V_ADD spare0, spare0, spare1
    .irp word, 0, 1, 2
        V_BROADCAST x\g\()_\word, state, (4 * \word)
    .endr
.endm

.macro XOR_AND_STORE g, groups
    TRANSPOSE_GROUP \g
    LOAD_SPARES \g, \groups, in
    XOR_SPARES \g
    STORE_GROUP \g, \groups
.endm

.macro CTR_PASS groups, unused
    COUNT_LANES spare0, counter_32
    V_CONSTANT spare1, 4
    add counter_32, counter_32, #4 * \groups
    FOR_GROUPS \groups, COUNTER_BLOCKS
    bl lea_neon_encrypt_rounds_\groups
    FOR_GROUPS \groups, XOR_AND_STORE, \groups
.endm

BEGIN_KERNEL ctr32, 5, 0
    ldr counter_32, [state, #12]
    rev counter_32, counter_32
    add address_32, counter_32, blocks_32
    rev address_32, address_32
    str address_32, [state, #12]
    RUN_PASSES ctr32, CTR_PASS
END_KERNEL ctr32
