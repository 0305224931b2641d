; GHASH on VPCLMULQDQ and AVX2.
%define BACKEND vpclmul256
%define VECTOR_BYTES 32
%include "ghash.inc"
