# Sets LEA_ARCH to the architecture whose assembly is built, or to GENERIC for plain C alone.
# The compiler is asked, since flags such as -m32 can differ from the machine's own name.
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

if(LEA_COMPILER_IS_X86_64 AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(LEA_ARCH X86_64)
  include(${CMAKE_CURRENT_LIST_DIR}/Nasm.cmake)
elseif(LEA_COMPILER_IS_AARCH64 AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(LEA_ARCH AARCH64)
  include(${CMAKE_CURRENT_LIST_DIR}/Neon.cmake)
elseif(LEA_COMPILER_IS_ARM)
  set(LEA_ARCH ARM)
  include(${CMAKE_CURRENT_LIST_DIR}/Neon.cmake)
else()
  set(LEA_ARCH GENERIC)
endif()
