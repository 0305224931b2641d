enable_language(ASM)

# lea_add_neon(TARGET FOLDER FILE...) assembles files of asm/ with that architecture's FOLDER.
function(lea_add_neon target architecture)
  set(asm ${PROJECT_SOURCE_DIR}/asm)
  list(TRANSFORM ARGN PREPEND ${asm}/ OUTPUT_VARIABLE sources)
  target_sources(${target} PRIVATE ${sources})
  set(options -I${asm}/${architecture} -I${asm}/neon -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
  # CMake doesn't learn from every assembler what a file includes.
  file(GLOB includes CONFIGURE_DEPENDS ${asm}/${architecture}/*.inc ${asm}/neon/*.inc)
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${options}"
                                                    OBJECT_DEPENDS "${includes}")
endfunction()
