# Sets LEA_ARCH to the architecture whose assembly is built, or to GENERIC for plain C alone.
# The compiler is asked, since flags such as -m32 can differ from the machine's own name.
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" LEA_COMPILER_IS_X86_64)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux") # the Arm kernels are ELF, and their probe asks Linux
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
