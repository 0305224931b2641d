; GHASH on carry-less multiplication, at one vector width. The including file sets BACKEND (its
; name) and VECTOR_BYTES.
;
; Blocks are byte-swapped, and multiplied as a * b / x^128 modulo
; P = x^128 + x^127 + x^126 + x^121 + 1, with the hash key scaled by x:
; core/cipher/ghash_portable.c says why that is GHASH.
;
; Hashing n blocks gives (digest + B1) H^n + B2 H^(n-1) + ... + Bn H. The products are independent,
; and reduction is linear, so a chunk of up to POWERS blocks is summed unreduced and reduced once.
; Each product is Karatsuba's three multiplications, since the multiplier is what limits the speed.
;
; It is not stitched into the cipher's rounds: those leave no vector unit idle and no register free.
;
;     rdi         key: the table of powers
;     rsi         digest; in the init, the hash key
;     rdx, rcx    in_ and blocks; in the init, scratch
;     rax         position; in the init, scratch
;     v0 to v2    low, middle and high: Karatsuba's three sums
;     v3          text: blocks being multiplied, and the digest between chunks
;     v4, v5      factor, which holds powers, and temp
;     v6, v7      the constants modulus and byte_swap

%include "abi.inc"
%include "vector.inc"

%define KERNEL(name) lea_ %+ BACKEND %+ _ %+ name

; struct lea_ghash_key: H^POWERS down to H, so that a chunk of any length reads upwards and ends at
; the end. Then, in the same order, the XOR of each power's halves.
%assign POWERS 32
%assign POWERS_END POWERS * 16
%assign SUMS POWERS_END
%define POWER(n) (POWERS_END - 16 * (n))

%define low v0
%define middle v1
%define high v2
%define text v3
%define factor v4
%define temp v5
%define modulus v6
%define byte_swap v7
%assign VECTORS_USED 8

%define SWAP_HALVES 0x4e

CONSTANTS
align 16
ghash_byte_swap: db 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0
ghash_modulus: dq 0xc200000000000000, 0 ; x^127 + x^126 + x^121, divided by x^64

; FOLD from, into: adds the multiple of P that cancels the low half of `from`. `into` lies 64 bits
; above it.
%macro FOLD 2
    PLAIN pshufd, temp, %1, SWAP_HALVES
    OP pclmulqdq, %1, %1, modulus, 0x00
    XOR_BOTH %2, temp, %1
%endmacro

; Reduces Karatsuba's three sums into `high`, in each lane.
%macro REDUCE 0
    XOR_BOTH middle, high, low
    FOLD low, middle
    FOLD middle, high
%endmacro

%macro SUM_HALVES 2
    PLAIN pshufd, %1, %2, SWAP_HALVES
    OP pxor, %1, %1, %2
%endmacro

; MULTIPLY address of powers: Karatsuba's three products of `text` and those powers.
%macro MULTIPLY 1
    MOVE factor, [%1]
    SUM_HALVES middle, text
    OP pclmulqdq, low, text, factor, 0x00
    OP pclmulqdq, high, text, factor, 0x11
    OP pclmulqdq, middle, middle, [%1 + SUMS], 0x00
%endmacro

; ACCUMULATE bytes, address of text, address of powers: adds the products of that many bytes.
; A narrow instruction zeroes the rest of its register, so the sums are always at full width.
%macro ACCUMULATE 3
    USE_WIDTH %1
    MOVE text, [%2]
    MOVE factor, [%3]
    OP pshufb, text, text, byte_swap
    OP pclmulqdq, temp, text, factor, 0x00
    OP pclmulqdq, factor, factor, text, 0x11
    USE_WIDTH VECTOR_BYTES
    OP pxor, low, low, temp
    OP pxor, high, high, factor
    USE_WIDTH %1
    SUM_HALVES temp, text
    OP pclmulqdq, temp, temp, [%3 + SUMS], 0x00
    USE_WIDTH VECTOR_BYTES
    OP pxor, middle, middle, temp
%endmacro

%define key rdi

%macro SAVE_POWERS 1                    ; from `high`, whose first lane is the given power
    MOVE [key + POWER(%1)], high
    SUM_HALVES temp, high
    MOVE [key + POWER(%1) + SUMS], temp
%endmacro

FUNCTION KERNEL(ghash_init), 2, VECTORS_USED, 0
    ; H times x.
    mov rax, [rsi + 8]
    mov rdx, [rsi]
    bswap rax
    bswap rdx
    add rax, rax
    adc rdx, rdx
    sbb rcx, rcx
    sub rax, rcx
    and rcx, [ghash_modulus]
    xor rdx, rcx
    BROADCAST_BLOCK modulus, [ghash_modulus]
    USE_WIDTH 16
    PLAIN movq, high, rax
    PLAIN movq, temp, rdx
    OP punpcklqdq, high, high, temp
    SAVE_POWERS 1

    ; Doubles the table five times: the highest power so far, times all of them.
    %assign known 1
    %rep 5
        %if known < VECTOR_BLOCKS
            USE_WIDTH 16 * known
        %else
            USE_WIDTH VECTOR_BYTES
        %endif
        BROADCAST_BLOCK text, [key + POWER(known)]
        %assign power known
        %rep known / (WIDTH / 16)
            MULTIPLY key + POWER(power)
            REDUCE
            SAVE_POWERS known + power
            %assign power power - WIDTH / 16
        %endrep
        %assign known 2 * known
    %endrep
END_FUNCTION

; Adds the lanes of `high` into the lowest of `text`, and goes on at that width.
%macro SUM_LANES 0
    %if VECTOR_BYTES == 64
        vextracti64x4 ymm5, high, 1
        vpxor ymm2, ymm2, ymm5
    %endif
    USE_WIDTH 16
    %if VECTOR_BYTES == 16
        MOVE text, high
    %else
        vextracti128 text, ymm2, 1
        vpxor text, text, high
    %endif
%endmacro

%define digest rsi
%define in_ rdx                         ; within a chunk, its end
%define blocks rcx
%define position rax                    ; negative: from the ends of the chunk and of the powers

; START_SUMS bytes: the products of a chunk's first bytes, with the digest so far, from `text`.
%macro START_SUMS 1
    USE_WIDTH %1
    MOVE temp, [in_ + position]
    OP pshufb, temp, temp, byte_swap
    OP pxor, text, text, temp
    MULTIPLY key + POWERS_END + position
    add position, %1
    USE_WIDTH VECTOR_BYTES
%endmacro

FUNCTION KERNEL(ghash_update), 4, VECTORS_USED, 0
    test blocks, blocks
    jz .return
    BROADCAST_BLOCK modulus, [ghash_modulus]
    BROADCAST_BLOCK byte_swap, [ghash_byte_swap]
    USE_WIDTH 16
    MOVE text, [digest]
    OP pshufb, text, text, byte_swap
.chunk:
    mov position, POWERS
    cmp blocks, position
    cmovb position, blocks
    sub blocks, position
    shl position, 4
    add in_, position
    neg position
    %if VECTOR_BLOCKS > 1
        test position, VECTOR_BYTES - 1
        jz .first_vector
        START_SUMS 16
.odd_block:
        test position, VECTOR_BYTES - 1
        jz .more
        ACCUMULATE 16, in_ + position, key + POWERS_END + position
        add position, 16
        jmp .odd_block
    %endif
.first_vector:
    START_SUMS VECTOR_BYTES
.more:
    test position, position
    jz .reduce
.vector:
    ACCUMULATE VECTOR_BYTES, in_ + position, key + POWERS_END + position
    add position, VECTOR_BYTES
    jnz .vector

.reduce:
    REDUCE
    SUM_LANES
    test blocks, blocks
    jnz .chunk
    OP pshufb, text, text, byte_swap
    MOVE [digest], text
    USE_WIDTH VECTOR_BYTES
.return:
END_FUNCTION
