// LEA's rounds with three instructions a step. ../x86_64/rounds.inc explains groups, steps and the
// renaming of words.
//
// Each word is an operand of two additions, under two round keys. The registers hold each word
// already XORed with the first of them. After that addition, one XOR with the sum of both keys (a
// "merged" key) prepares the word for the second. XAR, which XORs and then rotates right, does a
// step's rotation and applies the next first key at once:
//
//     encryption      second ^= merged;  second += first;  second = XAR(second, rotated key)
//     decryption      second = XAR(second, key);  first ^= merged;  second -= first
//
// Decryption finds its keys in struct lea_key. Encryption applies a key before the rotation that
// should precede it, so it needs the key rotated back. Each call derives those keys on the stack,
// which keeps them out of every context.

.set GROUPS, 6

.macro NAME_GROUP g, a, b, c, d
    SCALABLE x\g\()_0, \a
    SCALABLE x\g\()_1, \b
    SCALABLE x\g\()_2, \c
    SCALABLE x\g\()_3, \d
.endm

NAME_GROUP 0, 0, 1, 2, 3
NAME_GROUP 1, 4, 5, 6, 7
NAME_GROUP 2, 8, 9, 10, 11
NAME_GROUP 3, 12, 13, 14, 15
NAME_GROUP 4, 16, 17, 18, 19
NAME_GROUP 5, 20, 21, 22, 23

// Each step has its own pair of keys, which it loads a whole round ahead.
SCALABLE merged_0, 24
SCALABLE merged_1, 25
SCALABLE merged_2, 26
SCALABLE xar_key_0, 27
SCALABLE xar_key_1, 28
SCALABLE xar_key_2, 29

GENERAL keys, 8
GENERAL other_keys, 9

// FOR_GROUPS count, macro[, arguments]: runs `macro group[, arguments]` for each group.
.macro FOR_GROUPS count, name, arguments:vararg
    .irp group, 0, 1, 2, 3, 4, 5
        .if \group < \count
            \name \group, \arguments
        .endif
    .endr
.endm

.macro CLEAR vector
    mov \vector\().s, #0
.endm

.macro BROADCAST to, base, offset
    ld1rw {\to\().s}, p0/z, [\base, #\offset]
.endm

// The pieces of a step. `word` and `other` are word numbers.
.macro XOR_WORD g, word, with
    eor x\g\()_\word\().d, x\g\()_\word\().d, \with\().d
.endm

.macro COMBINE_WORDS g, mnemonic, word, other
    \mnemonic x\g\()_\word\().s, x\g\()_\word\().s, x\g\()_\other\().s
.endm

.macro XOR_AND_ROTATE g, word, with, count
    xar x\g\()_\word\().s, x\g\()_\word\().s, \with\().s, #\count
.endm

// The encryption keys lie just below the frame pointer. Four rounds share a page of six rows, with
// a word in each row for each round. The first three rows are the merged keys of steps 0 to 2. The
// others are K0, K2 and K4, rotated back for the round before. A last page takes the keys off
// again.
.set PAGE_BYTES, 4 * ROUND_BYTES
.set ROTATED_ROW, 3
.set ENCRYPTION_KEYS_BYTES, (32 / 4 + 1) * PAGE_BYTES

// Rounds count from the page at `keys`.
.macro BROADCAST_DERIVED to, round, row
    BROADCAST \to, keys, (\round / 4 * PAGE_BYTES + 16 * \row + \round % 4 * 4)
.endm

// v0 to v5 take K0 to K5 of four rounds. v6 has K0 of the four before, and v7 is zero.
SUBROUTINE lea_sve2_derive_keys
    THREE_TIMES_ROUNDS at, key
    add at, key, at, lsl #3
    mov other_keys, key
    sub keys, x29, #ENCRYPTION_KEYS_BYTES
    CLEAR z6
    CLEAR z7
1:  ld3 {v16.4s, v17.4s, v18.4s}, [other_keys], #2 * ROUND_BYTES
    ld3 {v19.4s, v20.4s, v21.4s}, [other_keys], #2 * ROUND_BYTES
    uzp1 v0.4s, v16.4s, v19.4s
    uzp1 v1.4s, v17.4s, v20.4s
    uzp1 v2.4s, v18.4s, v21.4s
    uzp2 v3.4s, v16.4s, v19.4s
    uzp2 v4.4s, v17.4s, v20.4s
    uzp2 v5.4s, v18.4s, v21.4s
    ext v6.16b, v6.16b, v0.16b, #12             // each round's previous K0
    eor v1.16b, v1.16b, v2.16b
    mov v22.16b, v0.16b
    xar z0.s, z0.s, z7.s, #ROTATION_0
    xar z2.s, z2.s, z7.s, #ROTATION_1
    eor v3.16b, v3.16b, v4.16b
    xar z4.s, z4.s, z7.s, #ROTATION_2
    eor v5.16b, v5.16b, v6.16b
    mov v6.16b, v22.16b
    stp q1, q3, [keys]
    stp q2, q4, [keys, #64]
    stp q5, q0, [keys, #32]
    add keys, keys, #PAGE_BYTES
    cmp other_keys, at
    bne 1b
    ext v6.16b, v6.16b, v7.16b, #12
    stp q6, q7, [keys, #32]
    stp q7, q7, [keys, #64]
END_SUBROUTINE lea_sve2_derive_keys

.macro ENCRYPT_STEP groups, round, step, first, second
    FOR_GROUPS \groups, XOR_WORD, \second, merged_\step
    BROADCAST_DERIVED merged_\step, (\round + 1), \step
    FOR_GROUPS \groups, COMBINE_WORDS, add, \second, \first
    FOR_GROUPS \groups, XOR_AND_ROTATE, \second, xar_key_\step, (32 - ROTATION_\step)
    BROADCAST_DERIVED xar_key_\step, (\round + 2), (ROTATED_ROW + \step)
.endm

.macro ENCRYPT_ROUND groups, round, a, b, c, d
    ENCRYPT_STEP \groups, \round, 2, \c, \d
    ENCRYPT_STEP \groups, \round, 1, \b, \c
    ENCRYPT_STEP \groups, \round, 0, \a, \b
.endm

.macro DEFINE_ENCRYPT_ROUNDS groups
SUBROUTINE lea_sve2_encrypt_rounds_\groups
    sub keys, x29, #ENCRYPTION_KEYS_BYTES
    THREE_TIMES_ROUNDS other_keys, key
    .irp step, 2, 1, 0
        BROADCAST xar_key_\step, key, (8 * \step)
        BROADCAST_DERIVED merged_\step, 0, \step
    .endr
    .irp step, 2, 1, 0
        FOR_GROUPS \groups, XOR_WORD, \step, xar_key_\step
        BROADCAST_DERIVED xar_key_\step, 1, (ROTATED_ROW + \step)
    .endr
    add other_keys, keys, other_keys, lsl #3
1:  ENCRYPT_ROUND \groups, 0, 0, 1, 2, 3
    ENCRYPT_ROUND \groups, 1, 1, 2, 3, 0
    ENCRYPT_ROUND \groups, 2, 2, 3, 0, 1
    ENCRYPT_ROUND \groups, 3, 3, 0, 1, 2
    add keys, keys, #PAGE_BYTES
    cmp keys, other_keys
    bne 1b
    FOR_GROUPS \groups, XOR_WORD, 3, merged_2
END_SUBROUTINE lea_sve2_encrypt_rounds_\groups
.endm

// `keys` points at the lowest of four rounds, and `other_keys` at the merged keys of the round
// below that. So the last loads fetch three words that aren't used, but still lie in struct
// lea_key.
.macro DECRYPT_STEP groups, round, step, first, second
    FOR_GROUPS \groups, XOR_AND_ROTATE, \second, xar_key_\step, ROTATION_\step
    BROADCAST xar_key_\step, keys, (\round * ROUND_BYTES + 8 * \step)
    FOR_GROUPS \groups, XOR_WORD, \first, merged_\step
    BROADCAST merged_\step, other_keys, (\round * MERGED_BYTES + 4 * \step)
    FOR_GROUPS \groups, COMBINE_WORDS, sub, \second, \first
.endm

.macro DECRYPT_ROUND groups, round, a, b, c, d
    DECRYPT_STEP \groups, \round, 0, \a, \b
    DECRYPT_STEP \groups, \round, 1, \b, \c
    DECRYPT_STEP \groups, \round, 2, \c, \d
.endm

.macro DEFINE_DECRYPT_ROUNDS groups
SUBROUTINE lea_sve2_decrypt_rounds_\groups
    THREE_TIMES_ROUNDS at, key
    add other_keys, key, #KEY_MERGED - MERGED_BYTES
    add keys, key, at, lsl #3
    add other_keys, other_keys, at, lsl #2
    .irp step, 0, 1, 2
        CLEAR xar_key_\step
        BROADCAST merged_\step, other_keys, (4 * \step)
    .endr
1:  sub keys, keys, #4 * ROUND_BYTES
    sub other_keys, other_keys, #4 * MERGED_BYTES
    DECRYPT_ROUND \groups, 3, 3, 0, 1, 2
    DECRYPT_ROUND \groups, 2, 2, 3, 0, 1
    DECRYPT_ROUND \groups, 1, 1, 2, 3, 0
    DECRYPT_ROUND \groups, 0, 0, 1, 2, 3
    cmp keys, key
    bne 1b
    BROADCAST merged_0, key, 20
    .irp step, 0, 1, 2
        FOR_GROUPS \groups, XOR_WORD, \step, xar_key_\step
    .endr
    FOR_GROUPS \groups, XOR_WORD, 3, merged_0
END_SUBROUTINE lea_sve2_decrypt_rounds_\groups
.endm

.irp groups, 1, 2, 3, 4, 5, 6
    DEFINE_ENCRYPT_ROUNDS \groups
    DEFINE_DECRYPT_ROUNDS \groups
.endr

// lea_sve2_encrypt and lea_sve2_decrypt run the rounds on as many groups as `pass_size` needs.
.irp direction, encrypt, decrypt
SUBROUTINE lea_sve2_\direction
    .irp groups, 6, 5, 4, 3, 2
        rdvl at, #4 * (\groups - 1)
        cmp pass_size, at
        bhi lea_sve2_\direction\()_rounds_\groups
    .endr
    b lea_sve2_\direction\()_rounds_1
END_SUBROUTINE lea_sve2_\direction
.endr
