cmake_minimum_required(VERSION 3.18)
project(openssl-provider-lea VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "The LEA block cipher for OpenSSL 3 and 4")

option(LEA_BUILD_TESTS "Build the programs that the tests drive" OFF)
option(LEA_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# Everything that a user runs or loads lands at the top of the build folder.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Compiler.cmake)
include(cmake/Architecture.cmake)
include(cmake/Hardening.cmake)
find_package(OpenSSL 3.0 REQUIRED COMPONENTS Crypto)

add_subdirectory(provider/core)
add_subdirectory(provider/modes)
add_subdirectory(provider)
add_subdirectory(integrations)
include(cmake/ManPages.cmake)
if(LEA_BUILD_TESTS)
  add_subdirectory(test)
endif()
