# Everything below the OpenSSL glue. It calls nothing but memcpy and its kin, so the kernel checker
# and the emulator harnesses link it directly.
add_library(lea_core STATIC backends.c declassify.c ghash_portable.c key.c portable.c residue.c)
target_include_directories(lea_core PUBLIC ${PROJECT_SOURCE_DIR}/include)

if(LEA_ARCH STREQUAL "X86_64")
  target_sources(lea_core PRIVATE cpu_x86.c features_x86.c number.c)
  lea_add_nasm(lea_core scalar.asm sse2.asm avx2.asm avx512.asm avx512_half.asm ghash_pclmul.asm
               ghash_vpclmul256.asm ghash_vpclmul512.asm)
elseif(LEA_ARCH STREQUAL "AARCH64")
  target_sources(lea_core PRIVATE cpu_arm.c number.c)
  lea_add_neon(lea_core aarch64 neon/scalar.S neon/kernels.S neon/ghash_neon.S aarch64/ghash_pmull.S)
elseif(LEA_ARCH STREQUAL "ARM")
  target_sources(lea_core PRIVATE cpu_arm.c number.c)
  lea_add_neon(lea_core arm neon/scalar.S neon/kernels.S neon/ghash_neon.S)
else()
  target_sources(lea_core PRIVATE cpu_generic.c)
endif()
target_compile_definitions(lea_core PRIVATE LEA_ARCH_${LEA_ARCH})
