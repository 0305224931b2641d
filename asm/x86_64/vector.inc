; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; One spelling for vector instructions at every width. The including file sets VECTOR_BYTES:
; 16 is SSE's two-operand encoding, 32 is AVX2, and 64 is AVX-512. At 32 it may also define AVX512,
; for that extension's instructions on the narrower registers.

%if VECTOR_BYTES == 64
    %define AVX512
    %define vmovdqu vmovdqu32
    %define vpor vpord
    %define vpxor vpxord
    %define vbroadcasti128 vbroadcasti32x4
    %define vextracti128 vextracti32x4
    %define vinserti128 vinserti32x4
%endif

%assign VECTOR_BLOCKS VECTOR_BYTES / 16

; USE_WIDTH bytes: from here on, v0, v1 and so on name the registers of that width.
%macro USE_WIDTH 1
    %assign WIDTH %1
    %assign %%n 0
    %rep 32
        %if WIDTH == 16
            %xdefine v%[%%n] xmm%[%%n]
        %elif WIDTH == 32
            %xdefine v%[%%n] ymm%[%%n]
        %else
            %xdefine v%[%%n] zmm%[%%n]
        %endif
        %assign %%n %%n + 1
    %endrep
%endmacro
USE_WIDTH VECTOR_BYTES

; PLAIN mnemonic, operands: an instruction whose operands are the same in every encoding.
%macro PLAIN 2+
    %if VECTOR_BYTES == 16
        %1 %2
    %else
        v%1 %2
    %endif
%endmacro

; OP mnemonic, result, a, b[, immediate]: result = a op b.
; For SSE's sake, b is not the result's register unless a is too, and is aligned if in memory.
%macro OP 4+
    %if VECTOR_BYTES > 16
        v%1 %2, %3, %4
    %else
        %ifnidn %2, %3
            movdqa %2, %3
        %endif
        %1 %2, %4
    %endif
%endmacro

; MOVE to, from: between registers, or to or from memory at any alignment.
%macro MOVE 2
    PLAIN movdqu, %1, %2
%endmacro

; BROADCAST_WORD register, base, offset: the base is aligned to 16 bytes.
%macro BROADCAST_WORD 3
    %if VECTOR_BYTES == 16
        pshufd %1, [%2 + ((%3) & -16)], ((%3) >> 2 & 3) * 0x55
    %else
        vpbroadcastd %1, [%2 + %3]
    %endif
%endmacro

; BROADCAST_BLOCK register, memory
%macro BROADCAST_BLOCK 2
    %if WIDTH == 16
        MOVE %1, %2
    %else
        vbroadcasti128 %1, %2
    %endif
%endmacro

; ROTATE_LEFT register, count, scratch: each 32-bit word.
%macro ROTATE_LEFT 3
    %ifdef AVX512
        vprold %1, %1, %2
    %else
        OP psrld, %3, %1, 32 - (%2)
        OP pslld, %1, %1, %2
        OP por, %1, %1, %3
    %endif
%endmacro

; XOR_BOTH register, a, b: adds both to it.
%macro XOR_BOTH 3
    %ifdef AVX512
        vpternlogd %1, %2, %3, 0x96
    %else
        OP pxor, %1, %1, %2
        OP pxor, %1, %1, %3
    %endif
%endmacro

; FILL_SCRATCH register, bytes at rsp
%macro FILL_SCRATCH 2
    %assign %%offset 0
    %rep (%2) / VECTOR_BYTES
        MOVE [rsp + %%offset], %1
        %assign %%offset %%offset + VECTOR_BYTES
    %endrep
%endmacro

; CLEAR_VECTORS registers, bytes at rsp: leaves no secret behind, and no cost for later SSE code.
%macro CLEAR_VECTORS 2
    %assign %%n 0
    %rep %1
        OP pxor, xmm%[%%n], xmm%[%%n], xmm%[%%n]
        %assign %%n %%n + 1
    %endrep
    FILL_SCRATCH v0, %2
    %if VECTOR_BYTES > 16
        vzeroupper
    %endif
%endmacro
