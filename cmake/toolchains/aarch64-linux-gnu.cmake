# 64-bit Arm. Set OPENSSL_ROOT_DIR to the target's OpenSSL: see docs/platforms.md.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(triplet aarch64-linux-gnu)
include(${CMAKE_CURRENT_LIST_DIR}/../CrossToolchain.cmake)
