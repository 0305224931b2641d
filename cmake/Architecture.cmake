# Sets LEA_ARCH, and defines the functions that add its kernels to a target. X86_64, AARCH64 and ARM
# have assembly. I386 and VECTOR have the `vector` back end, and GENERIC has plain C alone. The
# compiler is asked for the architecture, since flags such as -m32 can make it differ from the
# machine's.
list(LENGTH CMAKE_OSX_ARCHITECTURES architectures)
if(APPLE AND architectures GREATER 1)
  message(FATAL_ERROR "Each architecture has its own assembly, so CMAKE_OSX_ARCHITECTURES can name "
                      "only one. Build each in its own folder, and join the modules with lipo.")
endif()

include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" LEA_COMPILER_IS_X86_64)
if(CMAKE_SYSTEM_NAME MATCHES "^(Linux|Darwin)$") # the systems that core/cpu/cpu_arm.c can ask
  check_symbol_exists(__AARCH64EL__ "" LEA_COMPILER_IS_AARCH64)
  check_symbol_exists(__ARMEL__ "" LEA_COMPILER_IS_ARM)
endif()

# Sets LEA_VECTOR_OPTION to the option that lets the compiler use the processor's vectors, if
# core/cpu/cpu_vector.c can probe for them.
function(lea_find_vector_option)
  # The oldest compilers whose vector code for RISC-V has passed the tests.
  set(first_for_riscv_GNU 14)
  set(first_for_riscv_Clang 19)
  check_symbol_exists(__s390x__ "" LEA_COMPILER_IS_S390X)
  check_symbol_exists(__powerpc64__ "" LEA_COMPILER_IS_POWER)
  check_symbol_exists(__LITTLE_ENDIAN__ "" LEA_COMPILER_IS_LITTLE_ENDIAN)
  check_symbol_exists(__riscv "" LEA_COMPILER_IS_RISCV)
  if(LEA_COMPILER_IS_S390X)
    set(LEA_VECTOR_OPTION -march=z13 PARENT_SCOPE)
  elseif(LEA_COMPILER_IS_POWER AND LEA_COMPILER_IS_LITTLE_ENDIAN)
    set(LEA_VECTOR_OPTION -mcpu=power9 PARENT_SCOPE)
  elseif(LEA_COMPILER_IS_RISCV AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    if(CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL first_for_riscv_${CMAKE_C_COMPILER_ID})
      set(LEA_VECTOR_OPTION -march=rv64gcv PARENT_SCOPE)
    else()
      message(STATUS "Not building the vector back end: on RISC-V it needs GCC 14 or Clang 19")
    endif()
  endif()
endfunction()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT LEA_COMPILER_IS_X86_64)
  check_symbol_exists(__i386__ "" LEA_COMPILER_IS_I386)
  lea_find_vector_option()
endif()

if(LEA_COMPILER_IS_X86_64 AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(LEA_ARCH X86_64)
  enable_language(ASM_NASM)
elseif(LEA_COMPILER_IS_AARCH64 AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(LEA_ARCH AARCH64)
  enable_language(ASM)
elseif(LEA_COMPILER_IS_ARM)
  set(LEA_ARCH ARM)
  enable_language(ASM)
elseif(LEA_COMPILER_IS_I386)
  set(LEA_ARCH I386)
elseif(LEA_VECTOR_OPTION)
  set(LEA_ARCH VECTOR)
else()
  set(LEA_ARCH GENERIC)
endif()

# lea_add_vector(TARGET BITS OPTION) compiles the `vector` back end of that width with OPTION.
# Not every compiler keeps such an option to its own file under link-time optimisation.
function(lea_add_vector target bits option)
  set(source ${PROJECT_SOURCE_DIR}/core/cipher/vector${bits}.c)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${option};-fno-lto")
endfunction()

# lea_add_nasm(TARGET FILE... [OPTIONS OPTION...]) assembles files of asm/x86_64 into a target of the
# current folder.
function(lea_add_nasm target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" OPTIONS)
  set(folder ${PROJECT_SOURCE_DIR}/asm/x86_64)
  file(GLOB includes CONFIGURE_DEPENDS ${folder}/*.inc)
  # The prefix lets the linker drop mere labels, which a profiler would take for functions.
  set(options -f ${CMAKE_ASM_NASM_OBJECT_FORMAT} -w+all --lprefix .L)
  # From 2.16.02, "all" includes notes on ordinary relocations. Earlier versions lack their names.
  list(APPEND options -w-unknown-warning -w-reloc ${given_OPTIONS})
  if(APPLE)
    list(APPEND options --gprefix _)
  elseif(WIN32)
    # Only COFF objects have a timestamp. The option needs NASM 2.15.05, and RHEL 9 has 2.15.03.
    list(APPEND options --reproducible)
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

# lea_add_arm(TARGET FOLDER FILE...) assembles files of asm/ with that architecture's FOLDER.
function(lea_add_arm target architecture)
  set(asm ${PROJECT_SOURCE_DIR}/asm)
  list(TRANSFORM ARGN PREPEND ${asm}/ OUTPUT_VARIABLE sources)
  target_sources(${target} PRIVATE ${sources})
  set(options -I${asm}/${architecture} -I${asm}/neon -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
  # CMake doesn't learn from every assembler what a file includes.
  file(GLOB includes CONFIGURE_DEPENDS ${asm}/${architecture}/*.inc ${asm}/neon/*.inc
       ${asm}/sve2/*.inc)
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${options}"
                                                    OBJECT_DEPENDS "${includes}")
endfunction()
