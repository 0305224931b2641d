; GHASH on VPCLMULQDQ and AVX2.
;
; It uses ymm0 to ymm7, of two blocks each. ghash.inc has their table.
%define BACKEND vpclmul256
%define VECTOR_BYTES 32
%include "ghash.inc"
