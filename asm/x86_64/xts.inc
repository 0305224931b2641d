; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; XTS, both ways.
;
; Tweaks are kept as groups, like the blocks that they mask. Multiplying LANES tweaks by x^LANES is
; then a shift across four registers, where vectors of whole tweaks would each need a reduction.
;
; The scratch space holds the tweaks of each group in the pass, and of the group after it.
;
;     r11         newest_tweaks: the offset there of the last group computed
;     v4 to v7    t0 to t3, between passes: the four words of LANES tweaks
;     v2          temp_a: the carry, c below
;     v3          temp_b: bits on their way to another word
;     v0, v1      key_a and key_b: recycled words
;
; A tweak is a polynomial over GF(2), so + is XOR. Bit i of word tw is the coefficient of
; x^(32w + i), and each block's tweak is that of the block before times x:
;
;     T = t0 + t1 x^32 + t2 x^64 + t3 x^96,  modulo x^128 + x^7 + x^2 + x + 1
;
; Times x^n, each word moves up n bits and takes in the top n of the word below. The top n of t3
; leave as c x^128, which the modulus makes c (x^7 + x^2 + x + 1):
;
;     c   = t3 >> (32 - n)
;     tw' = tw << n | t(w-1) >> (32 - n)      for w = 3, 2, 1: downwards, so t(w-1) is still old
;     t0' = t0 << n ^ c ^ c << 7 ^ c << 1 ^ c << 2
;
; c << 7 has n + 7 bits, so up to n = 25 all of the reduction falls in t0.

%define newest_tweaks r11
%assign XTS_SCRATCH (GROUPS + 1) * GROUP_BYTES

; The tweaks being worked on borrow the first group's registers, which are free between passes.
%define t0 v4
%define t1 v5
%define t2 v6
%define t3 v7

; MULTIPLY_TWEAKS left mnemonic, count, right mnemonic, 32 - count: by x^count, which is up to 25.
%macro MULTIPLY_TWEAKS 4
    OP %3, temp_a, t3, %4               ; c
    SHIFT_IN t3, t2, %1, %2, %3, %4
    SHIFT_IN t2, t1, %1, %2, %3, %4
    MULTIPLY_LOW_WORDS %1, %2, %3, %4
%endmacro

; The rest of that, once temp_a has c: t1' and t0'.
%macro MULTIPLY_LOW_WORDS 4
    SHIFT_IN t1, t0, %1, %2, %3, %4
    OP %1, t0, t0, %2
    OP pslld, temp_b, temp_a, 7
    XOR_BOTH t0, temp_a, temp_b         ; c and c << 7
    OP paddd, temp_a, temp_a, temp_a
    OP paddd, temp_b, temp_a, temp_a
    XOR_BOTH t0, temp_a, temp_b         ; c << 1 and c << 2
%endmacro

; SHIFT_IN tw, t(w-1), MULTIPLY_TWEAKS's arguments: tw'.
%macro SHIFT_IN 6
    OP %5, temp_b, %2, %6
    OP %3, %1, %1, %4
    OP por, %1, %1, temp_b
%endmacro

%macro LOAD_TWEAKS 0
    MOVE t0, [rsp + newest_tweaks]
    MOVE t1, [rsp + newest_tweaks + VECTOR_BYTES]
    MOVE t2, [rsp + newest_tweaks + 2 * VECTOR_BYTES]
    MOVE t3, [rsp + newest_tweaks + 3 * VECTOR_BYTES]
%endmacro

%macro SAVE_TWEAKS 1
    MOVE [rsp + %1], t0
    MOVE [rsp + %1 + VECTOR_BYTES], t1
    MOVE [rsp + %1 + 2 * VECTOR_BYTES], t2
    MOVE [rsp + %1 + 3 * VECTOR_BYTES], t3
%endmacro

%if VECTOR_BYTES == 16
    CONSTANTS
    align 16
    xts_carries: dd 0x87, 0, 1, 0

    ; DOUBLE_TWEAK result, tweak: one whole tweak times x.
    ;
    ; paddq doubles each half, and loses bits 63 and 127: the signs of words 1 and 3. Bit 63 belongs
    ; at bit 64, which is 1 in word 2. Bit 127 becomes x^128, which is 0x87 in word 0. The shuffle
    ; puts word 3 in word 0 and word 1 in word 2, and their signs become masks for those constants.
    %macro DOUBLE_TWEAK 2
        pshufd temp_a, %2, 0x13
        psrad temp_a, 31
        pand temp_a, [xts_carries]
        OP paddq, %1, %2, %2
        pxor %1, temp_a
    %endmacro

    ; SSE2 can't shift each lane by its own count, so it doubles the tweak three times.
    %macro FIRST_TWEAKS 0
        MOVE t0, [state]
        DOUBLE_TWEAK t1, t0
        DOUBLE_TWEAK t2, t1
        DOUBLE_TWEAK t3, t2
        TRANSPOSE t0, t1, t2, t3
    %endmacro
%else
    %macro BLOCK_NUMBERS 1              ; each element's block number, after the given prefix
        %assign %%element 0
        %rep LANES
            dd %1 BLOCK_OF(%%element)
            %assign %%element %%element + 1
        %endrep
    %endmacro

    CONSTANTS
    align VECTOR_BYTES
    xts_left_counts: BLOCK_NUMBERS 0 +
    xts_right_counts: BLOCK_NUMBERS 32 -

    ; Every lane starts as the first tweak, and takes its block's number as n. For block 0, these
    ; instructions make a shift by 32 give zero, as the formulas need.
    %macro FIRST_TWEAKS 0
        vpbroadcastd t0, [state]
        vpbroadcastd t1, [state + 4]
        vpbroadcastd t2, [state + 8]
        vpbroadcastd t3, [state + 12]
        MULTIPLY_TWEAKS psllvd, [xts_left_counts], psrlvd, [xts_right_counts]
    %endmacro
%endif

%macro SAVE_AND_ADVANCE_TWEAKS 0
    SAVE_TWEAKS GROUP * GROUP_BYTES
    MULTIPLY_TWEAKS pslld, LANES, psrld, 32 - LANES
%endmacro

; After a widest pass, the group that this overwrites is GROUPS + 1 before the next. Where that is a
; factor of x^32, the next one's top two words are that one's middle two, and need no arithmetic.
; With o0 to o3 for the overwritten words:
;
;     O x^32 = o2 x^96 + o1 x^64 + o0 x^32 + o3 (x^7 + x^2 + x + 1)
;
; The last term has at most 39 bits, so it stays in words 0 and 1: t3' = o2 and t2' = o1. Those two
; low words come from the current tweaks in the usual way. Only AVX2's 4 groups of 8 make 32.
%macro SAVE_AND_RECYCLE_TWEAKS 0
    MOVE key_a, [rsp + GROUP * GROUP_BYTES + 2 * VECTOR_BYTES]
    MOVE key_b, [rsp + GROUP * GROUP_BYTES + VECTOR_BYTES]
    SAVE_TWEAKS GROUP * GROUP_BYTES
    OP psrld, temp_a, t3, 32 - LANES
    MOVE t3, key_a
    MOVE t2, key_b
    MULTIPLY_LOW_WORDS pslld, LANES, psrld, 32 - LANES
%endmacro

%macro XOR_TWEAKS 0
    OP pxor, x0, x0, [rsp + GROUP * GROUP_BYTES]
    OP pxor, x1, x1, [rsp + GROUP * GROUP_BYTES + VECTOR_BYTES]
    OP pxor, x2, x2, [rsp + GROUP * GROUP_BYTES + 2 * VECTOR_BYTES]
    OP pxor, x3, x3, [rsp + GROUP * GROUP_BYTES + 3 * VECTOR_BYTES]
%endmacro

%macro MASKED_ROUNDS 2                  ; groups, ENCRYPT or DECRYPT
    LOAD_GROUPS %1
    FOR_GROUPS %1, XOR_TWEAKS
    %2 %1
    FOR_GROUPS %1, XOR_TWEAKS
    STORE_GROUPS %1
%endmacro

; Takes and leaves the next group's tweaks in t0 to t3, so that the first pass waits for no load.
%macro XTS_PASS 2
    %if (GROUPS + 1) * LANES == 32
        cmp newest_tweaks, GROUPS * GROUP_BYTES
        jne %%compute
        FOR_GROUPS %1, SAVE_AND_RECYCLE_TWEAKS
        jmp %%ready
    %endif
%%compute:
    FOR_GROUPS %1, SAVE_AND_ADVANCE_TWEAKS
%%ready:
    SAVE_TWEAKS %1 * GROUP_BYTES
    mov newest_tweaks, %1 * GROUP_BYTES
    MASKED_ROUNDS %1, %2
    LOAD_TWEAKS
%endmacro

CONSTANTS
; Where the first word of each block's tweak is. This inverts BLOCK_OF: within its group, block b is
; element b / VECTOR_BLOCKS of the 128-bit lane b mod VECTOR_BLOCKS.
xts_tweak_offsets:
    %assign block 0
    %rep GROUPS * LANES + 1
        %assign within block & (LANES - 1)
        dw block / LANES * GROUP_BYTES + (within & (VECTOR_BLOCKS - 1)) * 16 + within / VECTOR_BLOCKS * 4
        %assign block block + 1
    %endrep

; Writes back the tweak of the block after the last pass's last.
%macro RETURN_TWEAK 0
    lea rax, [xts_tweak_offsets]
    movzx eax, word [rax + 2 * count]
    %assign %%word 0
    %rep 4
        mov r10d, [rsp + rax + %%word * VECTOR_BYTES]
        mov [state + 4 * %%word], r10d
        %assign %%word %%word + 1
    %endrep
%endmacro

%macro DEFINE_XTS 2
BEGIN_KERNEL %1, 5, XTS_SCRATCH
    FIRST_TWEAKS
    xor newest_tweaks, newest_tweaks
    RUN_PASSES XTS_PASS, %2
    RETURN_TWEAK
END_KERNEL
%endmacro

DEFINE_XTS xts_encrypt, ENCRYPT
DEFINE_XTS xts_decrypt, DECRYPT
