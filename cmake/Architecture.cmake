# Sets LEA_ARCH to the architecture whose assembly is built, or to GENERIC for plain C alone.
# The compiler is asked, since flags such as -m32 can differ from the machine's own name.
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" LEA_COMPILER_IS_X86_64)

if(LEA_COMPILER_IS_X86_64 AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(LEA_ARCH X86_64)
  include(${CMAKE_CURRENT_LIST_DIR}/Nasm.cmake)
else()
  set(LEA_ARCH GENERIC)
endif()
