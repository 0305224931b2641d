enable_language(ASM_NASM)

# lea_add_nasm(TARGET FILE... [OPTIONS OPTION...]) assembles files of asm/x86_64 into a target of the
# current folder.
function(lea_add_nasm target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" OPTIONS)
  set(folder ${PROJECT_SOURCE_DIR}/asm/x86_64)
  file(GLOB includes CONFIGURE_DEPENDS ${folder}/*.inc)
  # The prefix lets the linker drop mere labels, which a profiler would take for functions.
  set(options -f ${CMAKE_ASM_NASM_OBJECT_FORMAT} -w+all --reproducible --lprefix .L)
  # From 2.16.02, "all" includes notes on ordinary relocations. Earlier versions lack their names.
  list(APPEND options -w-unknown-warning -w-reloc ${given_OPTIONS})
  if(APPLE)
    list(APPEND options --gprefix _)
  endif()
  if(LEA_WERROR)
    list(APPEND options -w+error)
  endif()

  # NASM records the source's name as given. CMake's own rule would give the builder's full path.
  foreach(source IN LISTS given_UNPARSED_ARGUMENTS)
    get_filename_component(name ${source} NAME)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}${CMAKE_C_OUTPUT_EXTENSION})
    add_custom_command(OUTPUT ${object}
                       COMMAND ${CMAKE_ASM_NASM_COMPILER} ${options} -o ${object} ${source}
                       WORKING_DIRECTORY ${folder}
                       DEPENDS ${folder}/${source} ${includes}
                       COMMENT "Assembling ${name}" VERBATIM)
    target_sources(${target} PRIVATE ${object})
  endforeach()
endfunction()
