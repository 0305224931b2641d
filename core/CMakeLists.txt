# Everything below the OpenSSL glue. It calls nothing but memcpy and its kin, so the kernel checker
# and the emulator harnesses link it directly.
add_library(lea_core STATIC
  cipher/backends.c
  cipher/declassify.c
  cipher/ghash_portable.c
  cipher/ghashes.c
  cipher/key.c
  cipher/known_answers.c
  cipher/portable.c
  cipher/residue.c
  modes/backlog.c
  modes/block_mode.c
  modes/cbc_batch.c
  modes/cbc_lanes.c
  modes/cbc_units.c
  modes/ccm.c
  modes/cfb8.c
  modes/cmac.c
  modes/ctr.c
  modes/ctr_batch.c
  modes/cts.c
  modes/feedback.c
  modes/gcm.c
  modes/gcm_batch.c
  modes/gcm_stream.c
  modes/siv.c
  modes/wrap.c
  modes/xts.c
  modes/xts_stealing.c
  modes/xts_stream.c
)

# It sees only itself. OpenSSL's headers may be on the compiler's own path, so they are shadowed.
target_include_directories(lea_core PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/cmake/no_openssl)

if(LEA_ARCH STREQUAL "X86_64")
  target_sources(lea_core PRIVATE cpu/cpu_x86.c cpu/features_x86.c cpu/number.c)
  lea_add_nasm(lea_core scalar.asm sse2.asm avx2.asm avx512.asm avx512_half.asm ghash_pclmul.asm
               ghash_vpclmul256.asm ghash_vpclmul512.asm)
elseif(LEA_ARCH STREQUAL "AARCH64")
  target_sources(lea_core PRIVATE cpu/cpu_arm.c cpu/number.c)
  lea_add_arm(lea_core aarch64 neon/scalar.S neon/kernels.S aarch64/ghash_neon.S
              aarch64/ghash_pmull.S)
  if(NOT APPLE) # no Mac has it
    lea_add_arm(lea_core aarch64 sve2/kernels.S)
    target_compile_definitions(lea_core PRIVATE LEA_WITH_SVE2)
  endif()
elseif(LEA_ARCH STREQUAL "ARM")
  target_sources(lea_core PRIVATE cpu/cpu_arm.c cpu/number.c)
  lea_add_arm(lea_core arm neon/scalar.S neon/kernels.S arm/ghash_neon.S)
elseif(LEA_ARCH STREQUAL "I386")
  target_sources(lea_core PRIVATE cpu/cpu_x86.c cpu/features_x86.c cpu/number.c)
  lea_add_vector(lea_core 128 -msse2)
  lea_add_vector(lea_core 256 -mavx2)
elseif(LEA_ARCH STREQUAL "VECTOR")
  target_sources(lea_core PRIVATE cpu/cpu_vector.c cpu/number.c)
  lea_add_vector(lea_core 128 ${LEA_VECTOR_OPTION})
  if(LEA_COMPILER_IS_RISCV)
    lea_add_vector(lea_core 256 ${LEA_VECTOR_OPTION}_zvl256b)
  endif()
else()
  target_sources(lea_core PRIVATE cpu/cpu_generic.c)
endif()
target_compile_definitions(lea_core PRIVATE LEA_ARCH_${LEA_ARCH})
