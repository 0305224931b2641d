# lea_add_nasm(TARGET FILE...) assembles files of asm/x86_64 into the target.
enable_language(ASM_NASM)

function(lea_add_nasm target)
  set(folder ${PROJECT_SOURCE_DIR}/asm/x86_64)
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE sources)
  file(GLOB includes CONFIGURE_DEPENDS ${folder}/*.inc)
  # The prefix lets the linker drop mere labels, which a profiler would take for functions.
  set(options -I${folder}/ -w+all --reproducible --lprefix .L)
  if(LEA_WERROR)
    list(APPEND options -w+error)
  endif()
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${options}"
                                                    OBJECT_DEPENDS "${includes}")
endfunction()
