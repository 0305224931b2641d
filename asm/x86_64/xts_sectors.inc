; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; XTS on many sectors, from the pieces in xts.inc. Passes run on across the ends of sectors, which
; fall between groups, so that even short sectors fill them.
;
;     r8          state: the first tweak of the next sector
;     r10         while tweaks are computed, left_in_sector: the blocks that have none yet
;     r11, v4-v7  as in xts.inc

; These take the place of the tweaks after the pass, which aren't needed here.
%define sector_blocks qword [rsp + GROUPS * GROUP_BYTES]
%define left_in_sector qword [rsp + GROUPS * GROUP_BYTES + 8]

%macro SECTOR_TWEAKS 0
    sub r10, LANES
    jnc %%same_sector
    FIRST_TWEAKS
    add state, 16
    add r10, sector_blocks
    jmp %%save
%%same_sector:
    MULTIPLY_TWEAKS pslld, LANES, psrld, 32 - LANES
%%save:
    SAVE_TWEAKS GROUP * GROUP_BYTES
%endmacro

%macro SECTORS_PASS 2
    LOAD_TWEAKS
    mov r10, left_in_sector
    FOR_GROUPS %1, SECTOR_TWEAKS
    mov left_in_sector, r10
    mov newest_tweaks, (%1 - 1) * GROUP_BYTES
    MASKED_ROUNDS %1, %2
%endmacro

%macro DEFINE_XTS_SECTORS 2
BEGIN_KERNEL %1, 6, XTS_SCRATCH
    mov sector_blocks, r9
    xor newest_tweaks, newest_tweaks
    mov left_in_sector, 0
    RUN_PASSES SECTORS_PASS, %2
END_KERNEL
%endmacro

DEFINE_XTS_SECTORS xts_encrypt_sectors, ENCRYPT
DEFINE_XTS_SECTORS xts_decrypt_sectors, DECRYPT
