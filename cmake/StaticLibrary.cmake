# LEA::static, the provider for OSSL_PROVIDER_add_builtin. Sets LEA_STATIC_TARGETS to its targets.
#
# Other LEA libraries use the prefix lea_ too, and a program may link one beside this. So the code
# is linked into one object, in which every name but the entry point is then made local. That takes
# ELF and real machine code: elsewhere, and under link-time optimisation, the names stay global.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(flags "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}")
get_directory_property(inherited_options COMPILE_OPTIONS)

if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_OBJCOPY
   AND NOT "${flags} ${inherited_options}" MATCHES "-flto"
   AND NOT CMAKE_INTERPROCEDURAL_OPTIMIZATION
   AND NOT CMAKE_INTERPROCEDURAL_OPTIMIZATION_${build_type})
  # These flags would bring in a run-time library, which is for the program to link.
  separate_arguments(flags NATIVE_COMMAND "${flags}")
  list(FILTER flags EXCLUDE REGEX "sanitize|coverage|profile")
  if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILE_OPTIONS_TARGET)
    list(APPEND flags ${CMAKE_C_COMPILE_OPTIONS_TARGET}${CMAKE_C_COMPILER_TARGET})
  endif()

  set(object ${CMAKE_CURRENT_BINARY_DIR}/lea_provider.o)
  add_custom_command(OUTPUT ${object}
                     COMMAND ${CMAKE_C_COMPILER} ${flags} -r -nostdlib -u lea_provider_init
                             -o ${object} $<TARGET_FILE:lea_glue> $<TARGET_FILE:lea_core>
                     COMMAND ${CMAKE_OBJCOPY} --wildcard --localize-symbol=!lea_provider_init
                             --localize-symbol=lea_* ${object}
                     DEPENDS lea_glue lea_core
                     COMMENT "Hiding the static provider's inner names" VERBATIM)
  add_library(lea_static STATIC ${object})
  set_target_properties(lea_static PROPERTIES OUTPUT_NAME lea_provider LINKER_LANGUAGE C)
  target_include_directories(lea_static INTERFACE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(lea_static INTERFACE OpenSSL::Crypto)
  set(LEA_STATIC_TARGETS lea_static)
else()
  add_library(lea_static INTERFACE)
  target_link_libraries(lea_static INTERFACE lea_glue OpenSSL::Crypto)
  set_target_properties(lea_glue PROPERTIES OUTPUT_NAME lea_provider)
  set(LEA_STATIC_TARGETS lea_static lea_glue lea_core)
endif()
add_library(LEA::static ALIAS lea_static)
