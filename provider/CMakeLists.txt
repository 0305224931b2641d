# lea.so: the glue between OpenSSL's provider interface and the modes.
add_library(lea MODULE
  algorithms.c
  cipher.c
  cipher_block.c
  cipher_ctr.c
  cipher_cts.c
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
  random.c)
set_target_properties(lea PROPERTIES PREFIX "")
target_compile_definitions(lea PRIVATE LEA_VERSION="${PROJECT_VERSION}")
# Errors name their source file: keep the builder's folders out of that.
target_compile_options(lea PRIVATE "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")

# OpenSSL's headers but not its library, so that one file loads in every version. The linker
# refuses any call into libcrypto that slips in.
target_include_directories(lea SYSTEM PRIVATE ${OPENSSL_INCLUDE_DIR})
target_link_libraries(lea PRIVATE lea_core ${CMAKE_DL_LIBS})
target_link_options(lea PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL
                                LINKER:--discard-locals)
