# lea.so: the glue between OpenSSL's provider interface and the modes.
add_library(lea MODULE
  algorithms.c
  cipher.c
  cipher_block.c
  cipher_ccm.c
  cipher_ctr.c
  cipher_cts.c
  cipher_feedback.c
  cipher_gcm.c
  cipher_gcm_tls.c
  cipher_params.c
  cipher_xts.c
  command_line.c
  context.c
  environment.c
  errors.c
  host.c
  host_linux.c
  params.c
  provider.c
  random.c
  self_test.c
  tls_header.c)
set_target_properties(lea PROPERTIES PREFIX "")
target_compile_definitions(lea PRIVATE LEA_VERSION="${PROJECT_VERSION}")

# OpenSSL's headers but not its library, so that one file loads in every version. The linker
# refuses any call into libcrypto that slips in.
target_include_directories(lea SYSTEM PRIVATE ${OPENSSL_INCLUDE_DIR})
target_link_libraries(lea PRIVATE lea_core ${CMAKE_DL_LIBS})
target_link_options(lea PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL
                                LINKER:--discard-locals)

# The module needs no start-up code. Debian's has no CET or BTI note, and would cost it its own.
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize|coverage|-fprofile")
  target_link_options(lea PRIVATE -nostartfiles)
endif()
