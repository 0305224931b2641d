// Cuts a kernel's blocks into passes, and moves a pass's text in and out of the groups.
//
// Predicates keep the loads and stores within the pass. The lanes beyond it compute values that
// nobody uses.

SCALABLE spare0, 24
SCALABLE spare1, 25
SCALABLE spare2, 26
SCALABLE spare3, 27
SCALABLE spare4, 28
SCALABLE spare5, 29
SCALABLE spare6, 30
SCALABLE spare7, 31

// Transposes the 4 x 4 words in each 128 bits of four vectors, by way of spare4 to spare7. That
// costs less than LD4W and ST4W do. With n blocks in a vector, lane 4i + j of a group holds block
// jn + i.
.macro TRANSPOSE a, b, c, d
    trn1 spare4.s, \a\().s, \b\().s
    trn2 spare5.s, \a\().s, \b\().s
    trn1 spare6.s, \c\().s, \d\().s
    trn2 spare7.s, \c\().s, \d\().s
    trn1 \a\().d, spare4.d, spare6.d
    trn1 \b\().d, spare5.d, spare7.d
    trn2 \c\().d, spare4.d, spare6.d
    trn2 \d\().d, spare5.d, spare7.d
.endm

// Sets the predicates for the group at byte `at` of the pass, and moves `at` on to the next.
.macro PREDICATE_GROUP
    .irp predicate, p1.b, p2.b, p3.b, p4.b
        whilelo \predicate, at, pass_size
        addvl at, at, #1
    .endr
.endm

// These take a group's four vectors at `pointer`, and advance it.
.macro LOAD_VECTORS a, b, c, d, pointer
    ld1b {\a\().b}, p1/z, [\pointer]
    ld1b {\b\().b}, p2/z, [\pointer, #1, mul vl]
    ld1b {\c\().b}, p3/z, [\pointer, #2, mul vl]
    ld1b {\d\().b}, p4/z, [\pointer, #3, mul vl]
    addvl \pointer, \pointer, #4
.endm

.macro STORE_VECTORS a, b, c, d, pointer
    st1b {\a\().b}, p1, [\pointer]
    st1b {\b\().b}, p2, [\pointer, #1, mul vl]
    st1b {\c\().b}, p3, [\pointer, #2, mul vl]
    st1b {\d\().b}, p4, [\pointer, #3, mul vl]
    addvl \pointer, \pointer, #4
.endm

.macro XOR_SPARES g
    .irp word, 0, 1, 2, 3
        XOR_WORD \g, \word, spare\word
    .endr
.endm

.macro LOAD_GROUP g, is_masked
    LOAD_VECTORS x\g\()_0, x\g\()_1, x\g\()_2, x\g\()_3, text
    .if \is_masked
        LOAD_VECTORS spare0, spare1, spare2, spare3, mask
        XOR_SPARES \g
    .endif
    TRANSPOSE x\g\()_0, x\g\()_1, x\g\()_2, x\g\()_3
.endm

.macro STORE_GROUP g, is_masked
    .if \is_masked
        LOAD_VECTORS spare0, spare1, spare2, spare3, mask
    .endif
    TRANSPOSE x\g\()_0, x\g\()_1, x\g\()_2, x\g\()_3
    .if \is_masked
        XOR_SPARES \g
    .endif
    STORE_VECTORS x\g\()_0, x\g\()_1, x\g\()_2, x\g\()_3, text
.endm

.macro TRANSFER_GROUP g, transfer, is_masked
    PREDICATE_GROUP
    \transfer \g, \is_masked
    cmp at, pass_size
    bhs 9f
.endm

// Each subroutine moves the pass's text, at `text`. A masked one XORs it with the bytes at `mask`.
.macro DEFINE_TRANSFER name, transfer, is_masked
SUBROUTINE lea_sve2_\name
    mov at, #0
    FOR_GROUPS GROUPS, TRANSFER_GROUP, \transfer, \is_masked
9:
END_SUBROUTINE lea_sve2_\name
.endm

DEFINE_TRANSFER load, LOAD_GROUP, 0
DEFINE_TRANSFER load_masked, LOAD_GROUP, 1
DEFINE_TRANSFER store, STORE_GROUP, 0
DEFINE_TRANSFER store_masked, STORE_GROUP, 1

// TRANSFER load or store, pointer[, pointer to a mask]
.macro TRANSFER name, pointer, masked_by
    mov text, \pointer
    .ifb \masked_by
        bl lea_sve2_\name
    .else
        mov mask, \masked_by
        bl lea_sve2_\name\()_masked
    .endif
.endm

// Takes the next pass from `left`. If the widest would leave only a narrow one, which is slow, the
// two share the text instead.
.macro CHOOSE_PASS
    rdvl pass_size, #4 * GROUPS
    rdvl at, #4 * GROUPS * 2 / 3
    cmp left, at, lsl #1
    bhi 1f
    cmp left, pass_size
    csel pass_size, left, at, ls
1:  sub left, left, pass_size
.endm

// The stage is room at sp for a pass's text and one block more.
.set STAGE_VECTORS, 4 * GROUPS + 1

// BEGIN_KERNEL name, encrypt or decrypt, whether it has a stage ... END_KERNEL name. What is
// between sees at least one block.
.macro BEGIN_KERNEL name, direction, has_stage
    .set .Lhas_stage, \has_stage
    .ifc \direction, encrypt
        FUNCTION lea_sve2_\name, 6, 1, ENCRYPTION_KEYS_BYTES
    .else
        FUNCTION lea_sve2_\name, 6, 1, 0
    .endif
    cbz blocks, LOCAL(return_\name)
    lsl left, blocks, #4
    ptrue p0.b
    .if \has_stage
        addvl sp, sp, #-STAGE_VECTORS
    .endif
    .ifc \direction, encrypt
        bl lea_sve2_derive_keys
    .endif
.endm

// Writing a NEON register clears the rest of its SVE register, so END_FUNCTION clears them whole.
.macro END_KERNEL name
    .if .Lhas_stage
        CLEAR spare0
        .set .Lvector, 0
        .rept STAGE_VECTORS
            str spare0, [sp, #.Lvector, mul vl]
            .set .Lvector, .Lvector + 1
        .endr
        addvl sp, sp, #STAGE_VECTORS
    .endif
LOCAL(return_\name):
END_FUNCTION lea_sve2_\name
.endm

// RUN_PASSES macro[, arguments]: runs the macro for each pass, and advances `in` and `out`.
.macro RUN_PASSES pass, arguments:vararg
8:  CHOOSE_PASS
    \pass \arguments
    add in, in, pass_size
    add out, out, pass_size
    cbnz left, 8b
.endm
