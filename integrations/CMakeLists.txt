# The disk tools. They reach LEA only through EVP, and each is built if its dependencies are found.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(STATUS "Not building the disk tools: they need Linux")
  return()
endif()

include(GNUInstallDirs)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(CRYPTSETUP QUIET IMPORTED_TARGET libcryptsetup>=2.4)
  pkg_check_modules(NBDKIT QUIET IMPORTED_TARGET nbdkit>=1.30)
endif()
if(NOT CRYPTSETUP_FOUND)
  message(STATUS "Not building the disk tools: pkg-config finds no libcryptsetup 2.4 or later")
  return()
endif()

add_compile_definitions(_FILE_OFFSET_BITS=64)

add_library(lea_volume_lock STATIC common/volume_lock.c)
target_include_directories(lea_volume_lock PUBLIC common)

if(NBDKIT_FOUND)
  # add_subdirectory(nbdkit)
else()
  message(STATUS "Not building the nbdkit filter or lea-mount: pkg-config finds no nbdkit 1.30 or later")
endif()
