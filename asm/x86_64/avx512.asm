; The AVX-512 back end: up to 64 blocks a pass, with native rotations and masked tails.
%define BACKEND avx512
%define HALF_WIDTH_BACKEND avx512_half
%define VECTOR_BYTES 64
%define GROUPS 4
%include "kernels.inc"
