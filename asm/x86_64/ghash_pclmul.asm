; GHASH on PCLMULQDQ and SSSE3.
%define BACKEND pclmul
%define VECTOR_BYTES 16
%include "ghash.inc"
