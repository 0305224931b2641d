# IBM Z, big-endian. Set OPENSSL_ROOT_DIR to the target's OpenSSL: see docs/platforms.md.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR s390x)
set(triplet s390x-linux-gnu)
include(${CMAKE_CURRENT_LIST_DIR}/../CrossToolchain.cmake)
