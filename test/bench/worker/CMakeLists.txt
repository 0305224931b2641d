add_executable(bench_worker main.cpp batch.cpp evp.cpp cryptopp.cpp limits.cpp linux.cpp mac.cpp
               sector.c value.cpp)
target_compile_features(bench_worker PRIVATE cxx_std_17)
target_compile_definitions(bench_worker PRIVATE LEA_ARCH_${LEA_ARCH})
target_include_directories(bench_worker PRIVATE ${PROJECT_SOURCE_DIR}/include ../../support/programs)
target_include_directories(bench_worker SYSTEM PRIVATE ${CRYPTOPP_INCLUDE_DIR})
target_link_libraries(bench_worker PRIVATE lea_core test_protocol OpenSSL::Crypto ${CRYPTOPP_LIBRARY}
                      ${CMAKE_DL_LIBS})

if(LEA_ARCH STREQUAL "X86_64")
  lea_add_nasm(bench_worker ../../test/bench/worker/limits_x86_64.asm)
  # As Kbuild assembles them, but for the return thunk. They take the place of lea_core's.
  lea_add_nasm(bench_worker scalar.asm sse2.asm avx2.asm avx512.asm avx512_half.asm
               OPTIONS -DLINUX_KERNEL -DFUNCTION_PADDING=16)
endif()
