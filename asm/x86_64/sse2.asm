; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; The SSE2 back end: up to 12 blocks a pass.
;
;     xmm0 to xmm3    round keys and temporaries
;     xmm4 to xmm15   three groups of 4 blocks
;
; kernels.inc has the whole table.
%define BACKEND sse2
%define VECTOR_BYTES 16
%define GROUPS 3
%include "kernels.inc"
