# The programs that the tests drive. They land in test/ of the build folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(test_protocol STATIC support/programs/protocol.c)

# It takes only OpenSSL's headers here, and opens whichever libcrypto a test names.
add_executable(evp_driver support/programs/evp_driver.c support/programs/evp_batches.c
               support/programs/libcrypto.c)
target_include_directories(evp_driver SYSTEM PRIVATE ${OPENSSL_INCLUDE_DIR})
target_link_libraries(evp_driver PRIVATE test_protocol ${CMAKE_DL_LIBS})

find_path(CRYPTOPP_INCLUDE_DIR cryptopp/lea.h)
find_library(CRYPTOPP_LIBRARY NAMES cryptopp crypto++)
if(CRYPTOPP_INCLUDE_DIR AND CRYPTOPP_LIBRARY)
  enable_language(CXX)
  add_executable(oracle support/programs/oracle.cpp)
  target_compile_features(oracle PRIVATE cxx_std_17)
  target_include_directories(oracle SYSTEM PRIVATE ${CRYPTOPP_INCLUDE_DIR})
  target_link_libraries(oracle PRIVATE test_protocol ${CRYPTOPP_LIBRARY})
  add_subdirectory(bench/worker)
else()
  message(STATUS "Crypto++ was not found: the tests that compare with it will be skipped")
endif()

add_executable(fscrypt_decrypt ${PROJECT_SOURCE_DIR}/docs/examples/fscrypt_decrypt.c)
target_link_libraries(fscrypt_decrypt PRIVATE OpenSSL::Crypto)

# The tests link these to each OpenSSL in turn. Here they get the warnings and the linter.
add_library(applications OBJECT support/programs/drbg_driver.c
            ../docs/examples/fetch.c ../docs/examples/gcm.c ../docs/examples/xts_sectors.c)
if(NOT WIN32)
  target_sources(applications PRIVATE support/programs/approved_probe.c
                 support/programs/names_probe.c)
endif()
target_include_directories(applications PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(applications PRIVATE OpenSSL::Crypto)

# It runs under Valgrind if it was built with Valgrind's headers. Its memcpy stands in for the C
# library's, and lazy binding would write over the stack that it inspects.
add_executable(secrets_driver support/programs/secrets_driver.c support/programs/traces.c)
target_link_libraries(secrets_driver PRIVATE test_protocol lea_core LEA::headers OpenSSL::Crypto)
if(WIN32)
  target_sources(secrets_driver PRIVATE support/programs/traces_windows.c)
else()
  find_package(Threads REQUIRED)
  target_sources(secrets_driver PRIVATE support/programs/traces_posix.c)
  target_link_libraries(secrets_driver PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_definitions(secrets_driver PRIVATE _GNU_SOURCE)
  target_link_options(secrets_driver PRIVATE LINKER:-z,now)
  set_target_properties(secrets_driver PROPERTIES ENABLE_EXPORTS ON)
endif()

add_executable(windows_line support/programs/windows_line.c ../provider/host/command_line.c
               ../provider/host/command_line_windows.c)
target_include_directories(windows_line PRIVATE ../provider ../core)

add_executable(ccm_aad_length support/programs/ccm_aad_length.c)
target_link_libraries(ccm_aad_length PRIVATE lea_core)

add_executable(host_probe support/programs/host_probe.c)
target_link_libraries(host_probe PRIVATE OpenSSL::Crypto)

if(LEA_ARCH STREQUAL "X86_64")
  add_executable(select_backend support/programs/select_backend.c)
  target_link_libraries(select_backend PRIVATE lea_core)

  # Nothing uses these here. They get the warnings and the linter.
  add_library(vector_kernels OBJECT)
  target_link_libraries(vector_kernels PRIVATE lea_core)
  lea_add_vector(vector_kernels 128 -msse2)
  lea_add_vector(vector_kernels 256 -mavx2)
endif()

# Cross-built, it is static, so that one file has every instruction that an emulator logs.
add_executable(kernel_loop bench/kernel_loop.c)
target_link_libraries(kernel_loop PRIVATE lea_core $<$<BOOL:${CMAKE_CROSSCOMPILING}>:-static>)

if(TARGET lea_volume_lock)
  add_executable(hold_volume support/programs/hold_volume.c)
  target_link_libraries(hold_volume PRIVATE lea_volume_lock)
  foreach(preload hurried_clock killer network_flock)
    add_library(${preload} MODULE support/programs/${preload}.c)
    set_target_properties(${preload} PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                          ${CMAKE_CURRENT_BINARY_DIR})
  endforeach()
endif()

if(TARGET lea-file AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_library(odd_filesystem MODULE support/programs/odd_filesystem.c)
  target_compile_definitions(odd_filesystem PRIVATE _FILE_OFFSET_BITS=64)
  set_target_properties(odd_filesystem PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                        ${CMAKE_CURRENT_BINARY_DIR})
endif()

add_subdirectory(core/checker)
if(WIN32)
  add_executable(with_command_line support/programs/with_command_line.c)
else()
  add_subdirectory(evp/load)
  add_subdirectory(fuzz)
endif()

# `ctest` runs the tests that plain test/run does, as one CTest test for each folder of test/.
# The system's Python comes first, since another can't see the distribution's pytest.
find_program(LEA_PYTHON python3 HINTS /usr/bin DOC "A Python that has pytest")
file(GLOB areas RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
list(TRANSFORM areas REPLACE "/.*" "")
list(REMOVE_DUPLICATES areas)
foreach(area IN LISTS areas)
  add_test(NAME ${area} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND ${LEA_PYTHON} -m pytest --build-dir=${PROJECT_BINARY_DIR} test/${area})
endforeach()
