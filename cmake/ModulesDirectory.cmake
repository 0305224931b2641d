# Sets LEA_MODULES_DESTINATION to the folder that the configured OpenSSL searches for providers,
# or to nothing if that can't be learnt. Only that OpenSSL's own files are asked: the pkg-config
# path and PATH may lead to another.
set(LEA_MODULES_DIR "" CACHE STRING
    "Where the module is installed. Empty: where the configured OpenSSL looks for it")

function(lea_modules_dir_from_pkg_config result)
  find_package(PkgConfig QUIET)
  list(GET OPENSSL_CRYPTO_LIBRARY -1 library)
  get_filename_component(libdir "${library}" DIRECTORY)
  if(PKG_CONFIG_FOUND)
    # The answer is a path on the target, so it takes no sysroot.
    execute_process(COMMAND ${CMAKE_COMMAND} -E env --unset=PKG_CONFIG_PATH
                            --unset=PKG_CONFIG_SYSROOT_DIR "PKG_CONFIG_LIBDIR=${libdir}/pkgconfig"
                            ${PKG_CONFIG_EXECUTABLE} --variable=modulesdir libcrypto
                    OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    string(REPLACE "\\ " " " answer "${answer}")
    set(${result} "${answer}" PARENT_SCOPE)
  endif()
endfunction()

function(lea_modules_dir_from_program result)
  get_filename_component(prefix "${OPENSSL_INCLUDE_DIR}" DIRECTORY)
  execute_process(COMMAND "${prefix}/bin/openssl" info -modulesdir RESULT_VARIABLE status
                  OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(status EQUAL 0 AND IS_ABSOLUTE "${answer}")
    file(TO_CMAKE_PATH "${answer}" answer)
    set(${result} "${answer}" PARENT_SCOPE)
  endif()
endfunction()

set(LEA_MODULES_DESTINATION "${LEA_MODULES_DIR}")
if(NOT LEA_MODULES_DESTINATION)
  lea_modules_dir_from_pkg_config(LEA_MODULES_DESTINATION)
endif()
if(NOT LEA_MODULES_DESTINATION AND NOT CMAKE_CROSSCOMPILING)
  lea_modules_dir_from_program(LEA_MODULES_DESTINATION)
endif()
