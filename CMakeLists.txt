cmake_minimum_required(VERSION 3.18)
project(openssl-provider-lea VERSION 1.1.0 LANGUAGES C
        DESCRIPTION "The LEA block cipher for OpenSSL 3 and 4")

# Inside another project, this one adds its libraries and nothing else, unless it is asked to.
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(top_level ON)
  set(disk_tools AUTO)
  set(LEA_MODULE_TARGET lea)
else()
  set(top_level OFF)
  set(disk_tools OFF)
  set(LEA_MODULE_TARGET lea_module) # the parent may have a `lea` of its own
endif()

set(LEA_BUILD_DISK_TOOLS ${disk_tools} CACHE STRING
    "Build the disk tools. AUTO: those that can be built. ON: all of them, or fail. OFF: none")
option(LEA_BUILD_TESTS "Build the programs that the tests drive" OFF)
option(LEA_INSTALL "Add the install rules" ${top_level})
option(LEA_WERROR "Treat compiler warnings as errors" OFF)

if(top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# Everything that a user runs or loads lands at the top of the build folder.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Architecture.cmake)
include(cmake/Compiler.cmake)
include(cmake/Libcrypto.cmake)

if(top_level AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(LEA_SEAL ${PROJECT_SOURCE_DIR}/integrations/kcmvp/lea-seal)
  find_program(LEA_SEALING_PYTHON python3 DOC "Runs lea-seal" NO_CMAKE_FIND_ROOT_PATH)
  execute_process(COMMAND ${LEA_SEALING_PYTHON} -c "import sys; sys.exit(sys.version_info < (3, 9))"
                  RESULT_VARIABLE python_status)
  if(NOT python_status EQUAL 0)
    message(STATUS "Not building lea-approved.so: there is no Python 3.9 to seal it with")
    set(LEA_SEALING_PYTHON "")
  endif()
endif()

add_subdirectory(core)
add_subdirectory(provider)
include(cmake/StaticLibrary.cmake)

if(LEA_INSTALL OR LEA_BUILD_DISK_TOOLS)
  include(GNUInstallDirs)
endif()
if(top_level AND UNIX)
  add_subdirectory(integrations/file)
endif()
if(LEA_BUILD_DISK_TOOLS)
  add_subdirectory(integrations)
endif()
if(TARGET lea-cryptsetup)
  add_subdirectory(packaging/initramfs)
endif()
if(LEA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()

if(LEA_INSTALL)
  include(cmake/Install.cmake)
  include(cmake/ManPages.cmake)
endif()
if(TARGET lea-approved)
  add_subdirectory(integrations/kcmvp)
endif()
if(LEA_INSTALL)
  if(top_level AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_subdirectory(integrations/linux)
    add_subdirectory(packaging/dkms)
    include(packaging/Packaging.cmake)
  endif()
endif()
