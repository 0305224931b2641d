; GHASH on VPCLMULQDQ and AVX-512.
%define BACKEND vpclmul512
%define VECTOR_BYTES 64
%include "ghash.inc"
