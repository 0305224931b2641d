# What the files of toolchains/ share. Each sets `triplet`, and includes this.
if(NOT CMAKE_C_COMPILER)
  set(CMAKE_C_COMPILER ${triplet}-gcc)
endif()
set(CMAKE_C_COMPILER_TARGET ${triplet}) # for Clang
set(CMAKE_CXX_COMPILER ${triplet}-g++)

# Headers and libraries are the target's or aren't found. Programs are the host's.
list(APPEND CMAKE_FIND_ROOT_PATH ${OPENSSL_ROOT_DIR} /usr/${triplet})
list(REMOVE_DUPLICATES CMAKE_FIND_ROOT_PATH)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)

# So too for pkg-config, unless it has been set up for the target already.
if(NOT DEFINED ENV{PKG_CONFIG_LIBDIR})
  set(ENV{PKG_CONFIG_LIBDIR} /usr/${triplet}/lib/pkgconfig:/usr/lib/${triplet}/pkgconfig)
  unset(ENV{PKG_CONFIG_PATH})
endif()
