# Language level, warnings and hardening, for every target of the project.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla -Wstrict-prototypes
             -Wmissing-prototypes -Wformat=2)
if(LEA_WERROR)
  list(APPEND warnings -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${warnings}>")

# Otherwise a short message's time moves by a fifth with where the linker puts the code.
add_compile_options("$<$<AND:$<COMPILE_LANGUAGE:C>,$<CONFIG:Release,RelWithDebInfo>>:-falign-functions=64>")

# Hardening, where the toolchain has them. test/build/test_hardening.py reads them back.
include(CheckCCompilerFlag)

function(lea_add_flag_if_known flag)
  string(MAKE_C_IDENTIFIER "LEA_HAS${flag}" result)
  check_c_compiler_flag("-Werror ${flag}" ${result})
  if(${result})
    add_compile_options("$<$<COMPILE_LANGUAGE:C>:${flag}>")
  endif()
endfunction()

lea_add_flag_if_known(-fstack-protector-strong)
# Windows and macOS have every large frame probed already, and the flag crashes some MinGW GCCs.
if(NOT WIN32 AND NOT APPLE)
  lea_add_flag_if_known(-fstack-clash-protection)
endif()
if(NOT APPLE) # Mach-O has no mark for either
  lea_add_flag_if_known(-fcf-protection=full)
  lea_add_flag_if_known(-mbranch-protection=standard)
endif()
if(NOT LEA_ARCH STREQUAL "ARM") # whose unwind tables would tie the module to libgcc_s
  lea_add_flag_if_known(-fasynchronous-unwind-tables)
endif()

# It needs optimisation, and hides errors from sanitizers. A distribution's own level stands.
if(NOT CMAKE_C_FLAGS MATCHES "_FORTIFY_SOURCE|-fsanitize")
  set(optimised_c "$<AND:$<COMPILE_LANGUAGE:C>,$<CONFIG:Release,RelWithDebInfo,MinSizeRel>>")
  add_compile_options("$<${optimised_c}:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=2>")
endif()

# Errors and debugging information name source files: the builder's folders stay out of both.
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=>"
                    "$<$<COMPILE_LANGUAGE:C>:-ffile-prefix-map=${PROJECT_BINARY_DIR}=.>")

if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  add_link_options(LINKER:-z,relro,-z,now,-z,noexecstack)
elseif(MINGW)
  # Windows has none of the compiler's libraries, such as the stack protector's, so they go inside.
  add_link_options(-static -fstack-protector-strong
                   LINKER:--dynamicbase,--high-entropy-va,--nxcompat,--no-insert-timestamp)
endif()
