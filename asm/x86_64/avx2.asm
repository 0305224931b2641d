; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; The AVX2 back end: up to 24 blocks a pass.
;
;     ymm0 to ymm3    round keys and temporaries
;     ymm4 to ymm15   three groups of 8 blocks
;
; kernels.inc has the whole table, and wide.inc that of long decryptions.
%define BACKEND avx2
%define VECTOR_BYTES 32
%define GROUPS 3
%define WIDE_GROUPS 8
%include "kernels.inc"
