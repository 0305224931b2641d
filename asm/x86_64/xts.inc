; XTS, both ways.
;
; Tweaks are kept as groups, like the blocks that they mask. Multiplying LANES tweaks by x^LANES is
; then a shift across four registers, where vectors of whole tweaks would each need a reduction.
;
; The scratch space holds the tweaks of each group in the pass, and of the group after it.

%define newest_tweaks r11               ; the offset there of the last group computed
%assign XTS_SCRATCH (GROUPS + 1) * GROUP_BYTES

; The tweaks being worked on borrow the first group's registers, which are free between passes.
%define t0 v4
%define t1 v5
%define t2 v6
%define t3 v7

; MULTIPLY_TWEAKS left mnemonic, count, right mnemonic, 32 - count: by x^count, which is up to 25.
%macro MULTIPLY_TWEAKS 4
    OP %3, temp_a, t3, %4
    SHIFT_IN t3, t2, %1, %2, %3, %4
    SHIFT_IN t2, t1, %1, %2, %3, %4
    MULTIPLY_LOW_WORDS %1, %2, %3, %4
%endmacro

; The rest of that, once temp_a has what left the top.
%macro MULTIPLY_LOW_WORDS 4
    SHIFT_IN t1, t0, %1, %2, %3, %4
    OP %1, t0, t0, %2
    ; What left the top comes back times x^128 = x^7 + x^2 + x + 1.
    OP pslld, temp_b, temp_a, 7
    XOR_BOTH t0, temp_a, temp_b
    OP paddd, temp_a, temp_a, temp_a
    OP paddd, temp_b, temp_a, temp_a
    XOR_BOTH t0, temp_a, temp_b
%endmacro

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

    ; DOUBLE_TWEAK result, tweak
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

%macro XTS_PASS 2
    LOAD_TWEAKS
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
%endmacro

CONSTANTS
xts_tweak_offsets:                      ; where the first word of each block's tweak is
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
    SAVE_TWEAKS 0
    xor newest_tweaks, newest_tweaks
    RUN_PASSES XTS_PASS, %2
    RETURN_TWEAK
END_KERNEL
%endmacro

DEFINE_XTS xts_encrypt, ENCRYPT
DEFINE_XTS xts_decrypt, DECRYPT
