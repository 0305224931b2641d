# 32-bit ARMv7. Set OPENSSL_ROOT_DIR to the target's OpenSSL: see docs/platforms.md.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR armv7l)
set(triplet arm-linux-gnueabihf)
include(${CMAKE_CURRENT_LIST_DIR}/../CrossToolchain.cmake)
