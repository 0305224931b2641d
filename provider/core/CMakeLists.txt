# Everything below the OpenSSL glue. It calls nothing but memcpy and its kin, so the kernel checker
# and the emulator harnesses link it directly.
add_library(lea_core STATIC backends.c ghash_portable.c key.c portable.c)
target_include_directories(lea_core PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_sources(lea_core PRIVATE cpu_generic.c)
