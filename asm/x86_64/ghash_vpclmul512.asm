; GHASH on VPCLMULQDQ and AVX-512.
;
; It uses zmm0 to zmm7, of four blocks each. ghash.inc has their table.
%define BACKEND vpclmul512
%define VECTOR_BYTES 64
%include "ghash.inc"
