; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; The AVX-512 back end's kernels for up to 8 blocks. Processors have fewer units for 512-bit vectors
; than for 256-bit ones, or split each in two, so a lone group is quicker at half the width.
;
;     ymm0 to ymm3    round keys and temporaries
;     ymm4 to ymm7    one group of 8 blocks
;
; kernels.inc has the whole table.
%define BACKEND avx512_half
%define AVX512
%define VECTOR_BYTES 32
%define GROUPS 1
%include "kernels.inc"
