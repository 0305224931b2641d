# 32-bit x86. Set OPENSSL_ROOT_DIR to the target's OpenSSL: see docs/platforms.md.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR i686)
set(triplet i686-linux-gnu)
include(${CMAKE_CURRENT_LIST_DIR}/../CrossToolchain.cmake)
