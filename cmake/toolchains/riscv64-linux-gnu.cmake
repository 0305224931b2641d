# 64-bit RISC-V. Set OPENSSL_ROOT_DIR to the target's OpenSSL: see docs/platforms.md.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR riscv64)
set(triplet riscv64-linux-gnu)
include(${CMAKE_CURRENT_LIST_DIR}/../CrossToolchain.cmake)
