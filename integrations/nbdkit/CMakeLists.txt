# nbdkit-lea-filter.so. nbdkit loads only filters that were built for its exact version.
find_package(Threads REQUIRED)

add_library(nbdkit-lea-filter MODULE
  filter.c
  image.c
  plaintext.c
  range_lock.c
  sector_cipher.c
  unlock.c
  volume.c)
set_target_properties(nbdkit-lea-filter PROPERTIES PREFIX "")
target_compile_definitions(nbdkit-lea-filter PRIVATE LEA_VERSION="${PROJECT_VERSION}")
target_link_libraries(nbdkit-lea-filter PRIVATE
  LEA::headers lea_header lea_installed_files lea_volume_lock OpenSSL::Crypto PkgConfig::NBDKIT Threads::Threads)
add_dependencies(nbdkit-lea-filter ${LEA_MODULE_TARGET})

pkg_get_variable(nbdkit_filterdir nbdkit filterdir)
set(LEA_NBDKIT_FILTERDIR "${nbdkit_filterdir}" CACHE STRING
    "Where the filter is installed: nbdkit --filter=lea looks only in its own folder")
if(LEA_INSTALL)
  install(TARGETS nbdkit-lea-filter LIBRARY DESTINATION ${LEA_NBDKIT_FILTERDIR} COMPONENT disk)
endif()
