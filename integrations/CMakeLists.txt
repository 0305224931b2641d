# The disk tools. They reach LEA only through EVP, and each is built if its dependencies are found.

# Reports that some tools can't be built. That is an error if the user asked for the disk tools.
function(lea_leave_out tools reason)
  string(TOUPPER "${LEA_BUILD_DISK_TOOLS}" choice)
  if(NOT choice STREQUAL "AUTO")
    message(FATAL_ERROR "Cannot build ${tools}: ${reason}. "
                        "To build the rest, set LEA_BUILD_DISK_TOOLS to AUTO.")
  endif()
  message(STATUS "Not building ${tools}: ${reason}")
endfunction()

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  lea_leave_out("the disk tools" "they need Linux")
  return()
endif()

include(CheckSymbolExists)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(CRYPTSETUP QUIET IMPORTED_TARGET libcryptsetup>=2.4)
  pkg_check_modules(BLKID QUIET IMPORTED_TARGET blkid)
  pkg_check_modules(MOUNT QUIET IMPORTED_TARGET mount>=2.36)
  pkg_check_modules(NBDKIT QUIET IMPORTED_TARGET nbdkit>=1.30)
  pkg_check_modules(JSON_C QUIET IMPORTED_TARGET json-c>=0.13)
  pkg_check_modules(POPT QUIET IMPORTED_TARGET popt)
endif()
if(NOT CRYPTSETUP_FOUND OR NOT JSON_C_FOUND OR NOT POPT_FOUND)
  lea_leave_out("the disk tools" "pkg-config must find json-c, popt and libcryptsetup 2.4 or later")
  return()
endif()

# The tools load the provider for libcryptsetup to use, so both must share one libcrypto.
if(OPENSSL_CRYPTO_LIBRARY MATCHES "\\.a$")
  lea_leave_out("the disk tools" "they need a shared libcrypto, not ${OPENSSL_CRYPTO_LIBRARY}")
  return()
endif()
list(GET CRYPTSETUP_LINK_LIBRARIES 0 libcryptsetup)
file(STRINGS "${libcryptsetup}" its_libcrypto REGEX "^libcrypto\\.so\\.[0-9.]+$" LIMIT_COUNT 1)
string(REGEX MATCH "^[0-9]+" openssl_major "${OPENSSL_VERSION}")
if(its_libcrypto AND NOT its_libcrypto STREQUAL "libcrypto.so.${openssl_major}")
  lea_leave_out("the disk tools"
                "libcryptsetup uses ${its_libcrypto}, and this build uses OpenSSL ${OPENSSL_VERSION}")
  return()
endif()

add_compile_definitions(_FILE_OFFSET_BITS=64)

add_library(lea_volume_lock STATIC common/volume_lock.c common/extent.c common/extent_claim.c
            common/file_lock.c)
target_include_directories(lea_volume_lock PUBLIC common)

add_library(lea_header STATIC common/ciphers.c common/header.c)
target_include_directories(lea_header PUBLIC common)
target_link_libraries(lea_header PUBLIC PkgConfig::CRYPTSETUP PkgConfig::JSON_C)

file(RELATIVE_PATH preload_dir_from_bindir
     ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/${PROJECT_NAME})
set(preload_dir_from_bindir ${preload_dir_from_bindir} PARENT_SCOPE) # for packaging/initramfs
add_library(lea_installed_files STATIC common/installed_files.c)
target_include_directories(lea_installed_files PUBLIC common)
target_compile_definitions(lea_installed_files PRIVATE
                           LEA_PRELOAD_DIR_FROM_BINDIR="${preload_dir_from_bindir}")
target_link_libraries(lea_installed_files PUBLIC ${CMAKE_DL_LIBS})

add_subdirectory(cryptsetup)

if(NBDKIT_FOUND)
  add_subdirectory(nbdkit)

  check_symbol_exists(LOOP_CONFIGURE linux/loop.h LEA_HAS_LOOP_CONFIGURE)
  set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
  check_symbol_exists(closefrom unistd.h LEA_HAS_CLOSEFROM)
  if(LEA_HAS_LOOP_CONFIGURE AND LEA_HAS_CLOSEFROM AND BLKID_FOUND AND MOUNT_FOUND)
    add_subdirectory(mount)
  else()
    lea_leave_out(lea-mount
                  "it needs libblkid, libmount 2.36, glibc 2.34 and the headers of Linux 5.8")
  endif()
else()
  lea_leave_out("the nbdkit filter or lea-mount" "pkg-config must find nbdkit 1.30 or later")
endif()
