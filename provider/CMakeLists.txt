# The glue between OpenSSL's provider interface and the modes.
add_library(lea_glue STATIC
  algorithms.c
  base/errors.c
  base/param_access.c
  base/random.c
  ciphers/block.c
  ciphers/cbc.c
  ciphers/ccm.c
  ciphers/context.c
  ciphers/ctr.c
  ciphers/cts.c
  ciphers/feedback.c
  ciphers/gcm.c
  ciphers/gcm_pipeline.c
  ciphers/gcm_stream.c
  ciphers/gcm_tls.c
  ciphers/pipeline.c
  ciphers/settings.c
  ciphers/siv.c
  ciphers/tls_header.c
  ciphers/wrap.c
  ciphers/xts.c
  general.c
  host/process.c
  macs/cmac.c
  provider.c
  secret_key.c
  self_test.c)
target_include_directories(lea_glue PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(lea_glue PRIVATE LEA_VERSION="${PROJECT_VERSION}")
target_include_directories(lea_glue SYSTEM PUBLIC ${OPENSSL_INCLUDE_DIR})
target_link_libraries(lea_glue PUBLIC lea_core)

# The module: the glue, and the host layer. It takes OpenSSL's headers but not its library,
# so that one file loads in every version.
set(module ${LEA_MODULE_TARGET})
add_library(${module} MODULE
  host/command_line.c
  host/config_file.c
  host/default_provider.c
  host/enc_guard.c
  host/legacy_names.c
  host/libcrypto.c
  host/name_table.c
  module.c)
add_library(LEA::module ALIAS ${module})
set_target_properties(${module} PROPERTIES OUTPUT_NAME lea PREFIX "")
target_link_libraries(${module} PRIVATE lea_glue ${CMAKE_DL_LIBS})

if(WIN32)
  target_sources(${module} PRIVATE host/command_line_windows.c host/os_windows.c module.def)
  target_link_libraries(lea_glue PRIVATE bcrypt)
elseif(APPLE)
  target_sources(${module} PRIVATE host/os_macos.c host/os_posix.c)
  # OpenSSL looks for lea.dylib, where CMake would make a bundle named lea.so.
  set_target_properties(${module} PROPERTIES SUFFIX .dylib)
  set(CMAKE_SHARED_MODULE_CREATE_C_FLAGS "${CMAKE_SHARED_LIBRARY_CREATE_C_FLAGS}")
elseif(CMAKE_SYSTEM_NAME STREQUAL "FreeBSD")
  target_sources(${module} PRIVATE host/os_freebsd.c host/os_posix.c)
else()
  target_sources(${module} PRIVATE host/os_linux.c host/os_posix.c)
endif()

function(lea_link_as_module module)
  if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    return()
  endif()
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux") # tidiness that the linker of `zig cc` has no options for
    target_link_options(${module} PRIVATE LINKER:--exclude-libs,ALL LINKER:--discard-locals)
  endif()
  get_directory_property(inherited_options LINK_OPTIONS)
  set(flags "${CMAKE_C_FLAGS} ${inherited_options}")

  # The linker refuses any call into libcrypto that slips in. But clang leaves a sanitizer's own
  # functions for the program to supply.
  if(NOT flags MATCHES "-fsanitize")
    target_link_options(${module} PRIVATE LINKER:--no-undefined)
  endif()

  # The module needs no start-up code. Debian's has no CET or BTI note, and would cost it its own.
  if(NOT flags MATCHES "-fsanitize|coverage|-fprofile")
    target_link_options(${module} PRIVATE -nostartfiles)
  endif()
endfunction()
lea_link_as_module(${module})

# The approved module takes from lea_glue only the objects that its own table uses.
# It serves nothing until lea-seal has appended a MAC to its file.
if(LEA_SEALING_PYTHON)
  add_library(lea-approved MODULE approved.c approved_tests.c integrity.c)
  set_target_properties(lea-approved PROPERTIES PREFIX "")
  target_link_libraries(lea-approved PRIVATE lea_glue ${CMAKE_DL_LIBS})
  lea_link_as_module(lea-approved)
  add_custom_command(TARGET lea-approved POST_BUILD
                     COMMAND ${LEA_SEALING_PYTHON} ${LEA_SEAL} $<TARGET_FILE:lea-approved> VERBATIM)
endif()

# <lea/names.h>, for a program that loads the module.
add_library(lea_headers INTERFACE)
add_library(LEA::headers ALIAS lea_headers)
target_include_directories(lea_headers INTERFACE ${PROJECT_SOURCE_DIR}/include)
