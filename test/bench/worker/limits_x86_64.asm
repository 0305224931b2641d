; The limit loops: the instructions that LEA's rounds can't do without, and nothing else.
;
; void limit_NAME(size_t passes), where a pass is 24 rounds and there is at least one.
; A round is three steps, and a step is two XORs, an addition and a rotation.

%include "abi.inc"

%define STEPS (3 * 24)

; LIMIT_LOOP name, a macro for one step
%macro LIMIT_LOOP 2
FUNCTION limit_%1, 1, 0, 0
    align 64
.pass:
    %rep STEPS
        %2
    %endrep
    dec rdi
    jnz .pass
    %ifidn %1, avx2
        vzeroupper
    %elifidn %1, avx512
        vzeroupper
    %endif
END_FUNCTION
%endmacro

; Registers 0 and 1 are never written, so no instruction waits for another. They are distinct,
; because the CPU doesn't execute the XOR of a register with itself.
%macro AVX512_STEP 0
    vpxord zmm2, zmm0, zmm1
    vpxord zmm3, zmm0, zmm1
    vpaddd zmm4, zmm0, zmm1
    vprold zmm5, zmm0, 9
%endmacro

%macro AVX2_STEP 0
    vpxor ymm2, ymm0, ymm1
    vpslld ymm3, ymm0, 9
    vpxor ymm4, ymm0, ymm1
    vpaddd ymm5, ymm0, ymm1
    vpsrld ymm6, ymm0, 23
    vpor ymm7, ymm0, ymm1
%endmacro

; An SSE2 instruction reads its destination. Fifteen registers take turns at that, so each result
; is ready long before it is read. The copies that real two-operand code needs are left out.
%assign turn 0
%macro IN_TURN 2
    %assign turn turn % 15 + 1
    %1 xmm%[turn], %2
%endmacro

%macro SSE2_STEP 0
    IN_TURN pxor, xmm0
    IN_TURN pslld, 9
    IN_TURN pxor, xmm0
    IN_TURN paddd, xmm0
    IN_TURN psrld, 23
    IN_TURN por, xmm0
%endmacro

; In one block the three steps of a round run side by side, and the next round waits for an XOR,
; an addition and a rotation. That is one cycle a step, so this loop also measures the clock.
%assign link 0
%macro CHAIN_STEP 0
    %if link % 3 == 0
        xor eax, ecx
    %elif link % 3 == 1
        add eax, edx
    %else
        rol eax, 9
    %endif
    %assign link link + 1
%endmacro

LIMIT_LOOP avx512, AVX512_STEP
LIMIT_LOOP avx2, AVX2_STEP
LIMIT_LOOP sse2, SSE2_STEP
LIMIT_LOOP chain, CHAIN_STEP
