; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; Decryption of long texts, eight groups at a time. The including file asks for it with WIDE_GROUPS.
;
; Each of decryption's steps waits for the one before, and the three groups that AVX2's registers
; hold are too few to keep four vector units busy. But only one word of a group is on that chain.
; Here it alone has a register. The other three wait in the scratch space, each rotated for the step
; that will take it, and each step puts the word before it in the slot that it has just emptied.
;
; A step needs r - y, where r is in its slot, but only a subtrahend can come from memory. So all
; words are kept complemented, and ~(r - y) = ~r + y. To get y from a complemented word, its merged
; key is complemented too. The last round returns to true words by r - y = ~y - ~r.
;
; XTS measured no faster this way: its tweaks need as much scratch space again.
;
;     rax         the offset in `merged` of this round
;     v0, v1      key_a, the step's merged key, and key_b, which finishes the word before.
;                 While groups enter, key_b is all ones
;     v4 to v7    x0 to x3 of the one group that is entering or leaving
;     v8 and up   chain: each group's newest difference

%define ones key_b

%assign WIDE_BLOCKS WIDE_GROUPS * LANES

; A kernel that runs these passes asks for this much scratch space, so that rsp is aligned.
%define WIDE_ALIGNMENT VECTOR_BYTES

; Their own scratch space: the slots, then the complemented keys.
%define SLOT(step) [rsp + (3 * WIDE_GROUP + (step)) * VECTOR_BYTES]
%define WIDE_KEYS (3 * WIDE_GROUPS * VECTOR_BYTES)
%define WIDE_SCRATCH (WIDE_KEYS + 32 * MERGED_BYTES)

; FOR_WIDE_GROUPS macro[, argument]: with WIDE_GROUP, chain and x0 to x3 set.
%macro FOR_WIDE_GROUPS 1-2
    %assign WIDE_GROUP 0
    %rep WIDE_GROUPS
        %assign %%register 8 + WIDE_GROUP
        %xdefine chain v%[%%register]
        SELECT_GROUP 0
        %1 %2
        %assign WIDE_GROUP WIDE_GROUP + 1
    %endrep
%endmacro

; LOAD_WHOLE_GROUP offset: as loading and TRANSPOSE do. Only half the vector units can shuffle, so
; its first stage is blends of loads that are a word apart.
%macro LOAD_WHOLE_GROUP 1
    LOAD_PAIR x0, x1, %1
    LOAD_PAIR temp_a, temp_b, %1 + 2 * VECTOR_BYTES
    vpunpckhqdq x2, x0, temp_a
    vpunpcklqdq x0, x0, temp_a
    vpunpckhqdq x3, x1, temp_b
    vpunpcklqdq x1, x1, temp_b
%endmacro

; From vectors a and b: a0 b0 a2 b2 into the first register, and a1 b1 a3 b3 into the second.
%macro LOAD_PAIR 3
    MOVE %1, [in_ + %3]
    MOVE %2, [in_ + %3 + VECTOR_BYTES]
    vpblendd %1, %1, [in_ + %3 + VECTOR_BYTES - 4], 0xaa
    vpblendd %2, %2, [in_ + %3 + 4], 0x55
%endmacro

%macro ENTER_WIDE 0
    LOAD_WHOLE_GROUP WIDE_GROUP * GROUP_BYTES
    %assign %%step 0
    %rep 3
        vpxor x%[%%step], x%[%%step], ones
        ROTATE_WORD %[%%step], 32 - ROTATION_%[%%step]
        MOVE SLOT(%%step), x%[%%step]
        %assign %%step %%step + 1
    %endrep
    MOVE chain, x3
%endmacro

%macro WIDE_STEP 1
    vpxor temp_a, chain, key_a
    vpxor x0, chain, key_b
    vpaddd chain, temp_a, SLOT(%1)
    ROTATE_WORD 0, 32 - ROTATION_%1
    MOVE SLOT(%1), x0
%endmacro

; All but the last.
%macro WIDE_ROUNDS 0
    imul eax, [key + KEY_ROUNDS], MERGED_BYTES
    sub eax, MERGED_BYTES
    align 64
%%round:
    %assign %%step 0
    %rep 3
        BROADCAST_WORD key_a, rsp + rax, WIDE_KEYS + 4 * %%step
        FOR_WIDE_GROUPS WIDE_STEP, %[%%step]
        BROADCAST_WORD key_b, key + 2 * rax, KEY_WORD(0, 2 * %%step + 1)
        %assign %%step %%step + 1
    %endrep
    sub eax, MERGED_BYTES
    jnz %%round
    vpcmpeqd temp_a, temp_a, temp_a
    vpxor key_b, key_b, temp_a          ; so that it gives a true word
%endmacro

%macro LAST_STEP 3                      ; step, result, the difference before
    vpxor temp_a, %3, key_a
    vpsubd %2, temp_a, SLOT(%1)
%endmacro

%macro LEAVE_WIDE 1
    BROADCAST_WORD key_a, key, KEY_MERGED(0, 0)
    LAST_STEP 0, x1, chain
    BROADCAST_WORD key_a, rsp, WIDE_KEYS + 4
    LAST_STEP 1, x2, x1
    BROADCAST_WORD key_a, rsp, WIDE_KEYS + 8
    LAST_STEP 2, x3, x2
    vpxor x0, chain, key_b
    %assign %%word 1
    %rep 3
        BROADCAST_WORD key_a, key, KEY_WORD(0, 2 * %%word - 1)
        vpxor x%[%%word], x%[%%word], key_a
        %assign %%word %%word + 1
    %endrep
    %1 1
    ADVANCE_TEXT 1
%endmacro

; RUN_WIDE_PASSES macro: the macro writes a decrypted group out, as for a pass of that many groups.
; The kernel returns if no blocks are left.
%macro RUN_WIDE_PASSES 1
    cmp blocks, 4 * WIDE_BLOCKS         ; or the scratch space costs more than the passes gain
    jb %%done
    sub rsp, WIDE_SCRATCH
    mov count, LANES
    vpcmpeqd ones, ones, ones
    %assign %%offset 0
    %rep 32 * MERGED_BYTES / VECTOR_BYTES
        vpxor temp_a, ones, [key + KEY_MERGED(0, 0) + %%offset]
        MOVE [rsp + WIDE_KEYS + %%offset], temp_a
        %assign %%offset %%offset + VECTOR_BYTES
    %endrep
    ; The chain enters as a true word, so the first step's keys are the other way round.
    imul eax, [key + KEY_ROUNDS], MERGED_BYTES
    xor dword [rsp + rax + WIDE_KEYS - MERGED_BYTES], -1
    %assign GROUPS_ARE_WHOLE 1
%%pass:
    vpcmpeqd ones, ones, ones
    FOR_WIDE_GROUPS ENTER_WIDE
    WIDE_ROUNDS
    FOR_WIDE_GROUPS LEAVE_WIDE, %1
    sub blocks, WIDE_BLOCKS
    cmp blocks, WIDE_BLOCKS
    jae %%pass
    %assign GROUPS_ARE_WHOLE 0
    vpxor temp_a, temp_a, temp_a
    FILL_SCRATCH temp_a, WIDE_SCRATCH
    add rsp, WIDE_SCRATCH
    test blocks, blocks
    jz .return
%%done:
%endmacro
