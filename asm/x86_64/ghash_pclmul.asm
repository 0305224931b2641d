; GHASH on PCLMULQDQ and SSSE3.
;
; It uses xmm0 to xmm7, of one block each. ghash.inc has their table.
%define BACKEND pclmul
%define VECTOR_BYTES 16
%include "ghash.inc"
