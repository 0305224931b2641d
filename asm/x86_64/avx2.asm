; The AVX2 back end: up to 24 blocks a pass.
%define BACKEND avx2
%define VECTOR_BYTES 32
%define GROUPS 3
%include "kernels.inc"
