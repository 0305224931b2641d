# The libFuzzer targets. Only the build that test/fuzz/run makes has what they need to link.
get_target_property(module_sources lea SOURCES)
list(TRANSFORM module_sources PREPEND ${PROJECT_SOURCE_DIR}/provider/)

add_library(fuzzed_provider STATIC EXCLUDE_FROM_ALL ${module_sources})
target_include_directories(fuzzed_provider PUBLIC ../support/programs)
target_link_libraries(fuzzed_provider PUBLIC lea_glue OpenSSL::Crypto ${CMAKE_DL_LIBS})

set(names params command_line evp batch cmac)
if(LEA_ARCH STREQUAL "X86_64")
  list(APPEND names capabilities)
endif()

add_custom_target(fuzzers)
foreach(name ${names})
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE fuzzed_provider)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

add_executable(fuzz_file_reader EXCLUDE_FROM_ALL file_reader.c ../../integrations/file/format.c)
target_include_directories(fuzz_file_reader PRIVATE ../support/programs ../../integrations/file)
target_link_libraries(fuzz_file_reader PRIVATE LEA::static)
target_link_options(fuzz_file_reader PRIVATE -fsanitize=fuzzer)
add_dependencies(fuzzers fuzz_file_reader)
