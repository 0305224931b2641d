; All the parallel kernels of core/cipher/kernels.h, at one vector width. The including file sets
; BACKEND (its name), VECTOR_BYTES, and GROUPS (how many fit in the registers beside four others).
; It may name a HALF_WIDTH_BACKEND, which then gets the calls that fill at most half a group.

%define KERNEL(name) lea_ %+ BACKEND %+ _ %+ name

; The arguments...
%define key rdi
%define out_ rsi
%define in_ rdx
%define blocks rcx
%define state r8
; ...and the blocks in this pass. rax and r10 are scratch, and r11 belongs to the mode.
%define count r9

%include "abi.inc"
%include "key.inc"
%include "vector.inc"
%include "rounds.inc"
%include "passes.inc"

%include "ecb.inc"
%include "cbc.inc"
%include "ctr.inc"
%include "xts.inc"
%include "xts_sectors.inc"
