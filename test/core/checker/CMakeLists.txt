# The kernel checker. The cases call no operating system, so that Bochs can run them bare.
# A new calling convention adds a checked_call.h, and a new operating system a platform.h.
add_library(checker STATIC buffers.c cases.c report.c seeded.c trial.c)
target_include_directories(checker PUBLIC .)
target_link_libraries(checker PUBLIC lea_core)
set(assembled X86_64 AARCH64 ARM)
target_compile_definitions(checker PRIVATE "HAS_ASSEMBLY=$<IN_LIST:${LEA_ARCH},${assembled}>")

set(platform platform_$<IF:$<PLATFORM_ID:Windows>,windows,posix>.c)
add_executable(kernel_checker kernel_checker.c ${platform})
target_link_libraries(kernel_checker PRIVATE checker)

if(LEA_ARCH MATCHES "^(AARCH64|ARM)$")
  string(TOLOWER ${LEA_ARCH} architecture)
  target_sources(checker PRIVATE arm/checked_call.c arm/trampoline_${architecture}.S)
  add_executable(faulty_checker faulty_checker.c arm/faults.S platform_posix.c)
  target_link_libraries(faulty_checker PRIVATE checker)
  return()
elseif(NOT LEA_ARCH STREQUAL "X86_64")
  target_sources(checker PRIVATE checked_call_generic.c vector_registers.c)
  if(LEA_ARCH STREQUAL "I386")
    set(LEA_VECTOR_OPTION -mavx2)
  endif()
  set_source_files_properties(vector_registers.c PROPERTIES COMPILE_OPTIONS "${LEA_VECTOR_OPTION}")
  return()
endif()

target_sources(checker PRIVATE x86_64/checked_call.c x86_64/trampoline.asm)

set(faulty_sources faulty_checker.c x86_64/faults.asm)
add_executable(faulty_checker ${faulty_sources} ${platform})
target_link_libraries(faulty_checker PRIVATE checker)

if(WIN32)
  add_executable(unwind_checker x86_64/unwind_checker.c ${platform})
  target_link_libraries(unwind_checker PRIVATE checker)
  return()
endif()

# add_bochs_image(NAME SOURCE...) makes NAME.img, the same program for a bare machine.
function(add_bochs_image name)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/bochs/image.ld)
  add_executable(${name}.elf ${ARGN} bochs/platform_bochs.c bochs/boot.asm bochs/libc.asm)
  target_link_libraries(${name}.elf PRIVATE checker)
  target_link_options(${name}.elf PRIVATE -nostdlib -static -T${script} LINKER:--build-id=none)
  set_target_properties(${name}.elf PROPERTIES LINK_DEPENDS ${script} POSITION_INDEPENDENT_CODE OFF)
  add_custom_command(TARGET ${name}.elf POST_BUILD
                     COMMAND ${CMAKE_OBJCOPY} -O binary $<TARGET_FILE:${name}.elf>
                             ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}.img)
endfunction()

# Instrumented code needs its run-time library, and that needs an operating system.
if(NOT CMAKE_C_FLAGS MATCHES "sanitize|coverage|profile")
  add_bochs_image(kernel_checker kernel_checker.c)
  add_bochs_image(faulty_checker ${faulty_sources})
endif()
