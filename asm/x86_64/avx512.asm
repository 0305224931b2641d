; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; The AVX-512 back end: up to 64 blocks a pass, with native rotations and masked tails.
;
;     zmm0 to zmm3    round keys and temporaries
;     zmm4 to zmm19   four groups of 16 blocks
;
; kernels.inc has the whole table.
%define BACKEND avx512
%define HALF_WIDTH_BACKEND avx512_half
%define VECTOR_BYTES 64
%define GROUPS 4
%include "kernels.inc"
