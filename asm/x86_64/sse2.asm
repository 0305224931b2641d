; The SSE2 back end: up to 12 blocks a pass.
%define BACKEND sse2
%define VECTOR_BYTES 16
%define GROUPS 3
%include "kernels.inc"
