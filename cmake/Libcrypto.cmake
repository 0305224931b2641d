# Sets OPENSSL_INCLUDE_DIR and defines OpenSSL::Crypto. The module links no libcrypto, so a cross
# build can do with the target's headers alone.
if(NOT CMAKE_CROSSCOMPILING)
  find_package(OpenSSL 3.0 REQUIRED COMPONENTS Crypto)
  return()
endif()

find_package(OpenSSL 3.0 QUIET COMPONENTS Crypto)
if(NOT EXISTS "${OPENSSL_INCLUDE_DIR}/openssl/core_dispatch.h")
  unset(OPENSSL_INCLUDE_DIR CACHE)
  message(FATAL_ERROR "Found no headers of OpenSSL 3.0 or later for the target. Set "
                      "OPENSSL_ROOT_DIR to the absolute path of the folder that has its "
                      "include/openssl or usr/include/openssl.")
endif()
message(STATUS "The target's OpenSSL headers are in ${OPENSSL_INCLUDE_DIR}")

# Debian keeps the headers that differ between architectures in a folder of their own.
set(multiarch "${OPENSSL_INCLUDE_DIR}/${CMAKE_LIBRARY_ARCHITECTURE}")
if(CMAKE_LIBRARY_ARCHITECTURE AND EXISTS "${multiarch}/openssl")
  include_directories(SYSTEM "${multiarch}")
endif()

if(NOT TARGET OpenSSL::Crypto)
  add_library(OpenSSL::Crypto INTERFACE IMPORTED)
  target_include_directories(OpenSSL::Crypto INTERFACE "${OPENSSL_INCLUDE_DIR}")
  target_link_libraries(OpenSSL::Crypto INTERFACE crypto)
endif()
