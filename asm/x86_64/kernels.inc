; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; All the parallel kernels of core/cipher/kernels.h, at one vector width. The including file sets
; BACKEND (its name), VECTOR_BYTES, and GROUPS (how many fit in the registers beside four others).
; It may name a HALF_WIDTH_BACKEND, which then gets the calls that fill at most half a group.
;
;     rdi         key
;     rsi, rdx    out_ and in_, at the start of this pass
;     rcx         blocks: those left, with this pass's
;     r8          state: the IV, counter block or tweak
;     r9          count: the blocks in this pass. On entry, the sector kernels' blocks a sector
;     rax, r10    scratch, which the rounds change
;     r11         the mode's, which the rounds keep
;     v0, v1      key_a and key_b: round keys, the same in every lane
;     v2, v3      temp_a and temp_b
;     v4 and up   the groups: word w of group g is in v(4 + 4g + w)
;     k1 to k4    at 64 bytes, which words of the last group's four vectors hold text
;
; vN is xmmN, ymmN or zmmN. A mode's file lists the registers that it gives another use.

%define KERNEL(name) lea_ %+ BACKEND %+ _ %+ name

%define key rdi
%define out_ rsi
%define in_ rdx
%define blocks rcx
%define state r8
%define count r9

%include "abi.inc"
%include "key.inc"
%include "vector.inc"
%include "rounds.inc"
%include "passes.inc"
%ifdef WIDE_GROUPS
    %include "wide.inc"
%else
    %define WIDE_ALIGNMENT 0
%endif

%include "ecb.inc"
%include "cbc.inc"
%include "cbc_lanes.inc"
%include "ctr.inc"
%include "xts.inc"
%include "xts_sectors.inc"
