; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; Cuts a kernel's blocks into passes, and moves a pass's text in and out of the registers.
;
; A pass takes one to GROUPS groups, as few as its blocks need. Its last group may be short: the
; missing blocks are neither loaded nor stored, and their lanes compute values that nobody uses.

; ADVANCE groups: moves past a pass. A kernel without text at in_ and out_ has its own.
%define ADVANCE ADVANCE_TEXT
%macro ADVANCE_TEXT 1
    add in_, %1 * GROUP_BYTES
    add out_, %1 * GROUP_BYTES
%endmacro

; RUN_PASSES macro[, arguments]: runs `macro groups[, arguments]` until no blocks are left, with
; `count` set to the blocks in that pass. There is at least one block.
%macro RUN_PASSES 1-2+
%%choose:
    %if GROUPS > 1
        cmp blocks, (GROUPS + 1) * LANES
        ja %%groups_ %+ GROUPS
        ; A lone group is the least efficient pass, so one group too many is shared between two.
        %assign %%groups GROUPS - 1
        cmp blocks, GROUPS * LANES
        ja %%groups_%[%%groups]
    %endif
    %assign %%groups GROUPS
    %rep GROUPS - 1
        cmp blocks, (%%groups - 1) * LANES
        ja %%groups_%[%%groups]
        %assign %%groups %%groups - 1
    %endrep

    %rep GROUPS
%%groups_%[%%groups]:
        mov count, %%groups * LANES
        cmp blocks, count
        cmovb count, blocks
        PREPARE_VECTORS %%groups
        %if %0 > 1
            %1 %[%%groups], %2
        %else
            %1 %[%%groups]
        %endif
        ADVANCE %[%%groups]
        sub blocks, count
        jnz %%choose
        %if %%groups < GROUPS
            jmp %%done
        %endif
        %assign %%groups %%groups + 1
    %endrep
%%done:
%endmacro

; FOR_VECTORS groups, macro: runs `macro register, offset` on each vector of the pass that holds
; text. Only the last group's are in doubt, and not while GROUPS_ARE_WHOLE is set.
%assign GROUPS_ARE_WHOLE 0
%define MASK
%define ZEROING_MASK

%if VECTOR_BYTES == 64

CONSTANTS
align 8
word_masks:                             ; for each number of blocks in a group, a bit a word
    %assign filled 0
    %rep LANES
        dq (1 << 4 * filled) - 1
        %assign filled filled + 1
    %endrep
    dq -1

; k1 to k4 say which words of the last group's vectors hold text.
%macro PREPARE_VECTORS 1
    lea rax, [word_masks]
    %assign %%mask 1
    %rep 4
        kmovw k%[%%mask], [rax + 8 * (count - (%1 - 1) * LANES) + 2 * (%%mask - 1)]
        %assign %%mask %%mask + 1
    %endrep
%endmacro

%macro FOR_VECTORS 2
    %assign %%vector 0
    %rep 4 * %1
        %assign %%mask %%vector - 4 * (%1 - 1) + 1
        %if %%mask > 0
            %xdefine MASK {k%[%%mask]}
            %xdefine ZEROING_MASK MASK{z}
        %endif
        ON_VECTOR %2, %%vector
        %assign %%vector %%vector + 1
    %endrep
    %define MASK
    %define ZEROING_MASK
%endmacro

%else

%macro PREPARE_VECTORS 1
%endmacro

; Without masks, each doubtful vector costs a branch, and an odd block takes half a vector.
%macro FOR_VECTORS 2
    %assign %%vector 0
    %rep 4 * %1
        %if %%vector >= 4 * (%1 - 1) && !GROUPS_ARE_WHOLE
            cmp count, (%%vector + 1) * VECTOR_BLOCKS
            %if VECTOR_BLOCKS == 1
                jb %%done
            %else
                jb %%short_%[%%vector]
            %endif
        %endif
        ON_VECTOR %2, %%vector
        %assign %%vector %%vector + 1
    %endrep

    %if VECTOR_BLOCKS == 2 && !GROUPS_ARE_WHOLE
        USE_WIDTH 16
        %assign %%vector 4 * (%1 - 1)
        %rep 4
            jmp %%done
%%short_%[%%vector]:
            test count, 1
            jz %%done
            ON_VECTOR %2, %%vector
            %assign %%vector %%vector + 1
        %endrep
        USE_WIDTH VECTOR_BYTES
    %endif
%%done:
%endmacro

%endif

%macro ON_VECTOR 2
    %assign %%register 4 + %2
    %assign %%offset %2 * VECTOR_BYTES
    %1 v%[%%register], %%offset
%endmacro

; What FOR_VECTORS can do with a vector.
%macro LOAD_INPUT 2
    MOVE %1 ZEROING_MASK, [in_ + %2]
%endmacro

%macro XOR_INPUT 2
    %if VECTOR_BYTES == 16
        MOVE temp_a, [in_ + %2]
        OP pxor, %1, %1, temp_a
    %else
        OP pxor, %1 MASK, %1, [in_ + %2]
    %endif
%endmacro

%macro STORE_OUTPUT 2
    MOVE [out_ + %2] MASK, %1
%endmacro

%macro LOAD_GROUPS 1
    FOR_VECTORS %1, LOAD_INPUT
    FOR_GROUPS %1, TRANSPOSE
%endmacro

%macro STORE_GROUPS 1
    FOR_GROUPS %1, TRANSPOSE
    FOR_VECTORS %1, STORE_OUTPUT
%endmacro

; BEGIN_KERNEL name, arguments, bytes of scratch space ... END_KERNEL.
; What is between sees at least one block.
%macro BEGIN_KERNEL 3
    %ifdef HALF_WIDTH_BACKEND
        extern lea_%[HALF_WIDTH_BACKEND]_%1
        FUNCTION KERNEL(%1), %2, VECTORS_USED, %3, LANES / 2, lea_%[HALF_WIDTH_BACKEND]_%1
    %else
        FUNCTION KERNEL(%1), %2, VECTORS_USED, %3
    %endif
    test blocks, blocks
    jz .return
%endmacro

%macro END_KERNEL 0
.return:
    END_FUNCTION
%endmacro
