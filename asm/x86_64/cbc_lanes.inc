; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; CBC encryption of many messages, one in each lane. A pass takes its messages from their first
; block to their last, so their chains stay in the registers.
;
;     rsi         lanes: the struct lea_lane of this pass's first message
;     rdx, r8     from and to: the offsets of the text in every message
;     rcx, r9     blocks and count, which here are messages
;     r11         position: the offset of this turn's blocks
;     rax         a pointer from `lanes`

%define lanes rsi
%define from rdx
%define to r8
%define position r11

%define LANE_IN 0
%define LANE_OUT 8
%define LANE_CHAIN 16
%define LANE_BYTES 32

; FOR_LANES groups, macro, member, address[, macro]: for each message in the pass, loads that member
; into rax and runs `macro vector's number, block in the vector, address`. The second macro follows
; each vector's last message.
%macro FOR_LANES 4-5
    %assign %%lane 0
    %rep 4 * %1
        %assign %%register 4 + %%lane / VECTOR_BLOCKS
        %assign %%block 0
        %rep VECTOR_BLOCKS
            %if %%lane > (%1 - 1) * LANES
                cmp count, %%lane
                %if %%block == 0
                    jbe %%done
                %else
                    jbe %%filled_%[%%register]
                %endif
            %endif
            mov rax, [lanes + %%lane * LANE_BYTES + %3]
            %2 %[%%register], %%block, %4
            %assign %%block %%block + 1
            %assign %%lane %%lane + 1
        %endrep
%%filled_%[%%register]:
        %if %0 == 5
            %5 %[%%register]
        %endif
    %endrep
%%done:
%endmacro

%macro GATHER_BLOCK 3
    %if %2 == 0
        MOVE xmm2, %3
    %else
        vinserti128 temp_a, temp_a, %3, %2
    %endif
%endmacro

%macro SCATTER_BLOCK 3
    %if %2 == 0
        MOVE %3, xmm%1
    %else
        vextracti128 %3, v%1, %2
    %endif
%endmacro

%macro TAKE_GATHERED 1
    MOVE v%1, temp_a
%endmacro

%macro XOR_GATHERED 1
    OP pxor, v%1, v%1, temp_a
%endmacro

%macro CBC_LANES_PASS 1
    FOR_LANES %1, GATHER_BLOCK, LANE_CHAIN, [rax], TAKE_GATHERED
    mov position, from
%%turn:
    FOR_LANES %1, GATHER_BLOCK, LANE_IN, [rax + position], XOR_GATHERED
    FOR_GROUPS %1, TRANSPOSE
    ENCRYPT %1
    FOR_GROUPS %1, TRANSPOSE
    FOR_LANES %1, SCATTER_BLOCK, LANE_OUT, [rax + position]
    add position, 16
    cmp position, to
    jb %%turn
    FOR_LANES %1, SCATTER_BLOCK, LANE_CHAIN, [rax]
%endmacro

%macro ADVANCE_LANES 1
    add lanes, %1 * LANES * LANE_BYTES
%endmacro

%define ADVANCE ADVANCE_LANES
BEGIN_KERNEL cbc_encrypt_lanes, 5, 0
    cmp from, to
    jae .return
    RUN_PASSES CBC_LANES_PASS
END_KERNEL
%define ADVANCE ADVANCE_TEXT
