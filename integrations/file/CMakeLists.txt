# lea-file. It links the static provider, so it runs from any folder with no setting.
if(NOT OPENSSL_CRYPTO_LIBRARY)
  message(STATUS "Not building lea-file: it needs the target's libcrypto")
  return()
endif()

add_executable(lea-file
  command_line.c
  format.c
  input.c
  main.c
  new_file.c
  output.c
  report.c
  secret.c
  transfer.c)
target_compile_definitions(lea-file PRIVATE _FILE_OFFSET_BITS=64 LEA_VERSION="${PROJECT_VERSION}")
target_link_libraries(lea-file PRIVATE LEA::static)

if(LEA_INSTALL)
  install(TARGETS lea-file DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT file)
endif()
