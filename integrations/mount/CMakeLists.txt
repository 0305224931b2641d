# lea-mount. At run time it needs nbdkit, nbdfuse and mount.
add_executable(lea-mount
  device.c
  diagnosis.c
  filesystem_size.c
  keeper.c
  loop.c
  main.c
  medium.c
  mount.c
  mount_table.c
  passphrase.c
  private_folder.c
  process.c
  servers.c
  stop_signals.c
  unmount.c
  wind_down.c)
target_compile_definitions(lea-mount PRIVATE LEA_VERSION="${PROJECT_VERSION}")
target_link_libraries(lea-mount PRIVATE
  lea_header lea_installed_files lea_volume_lock PkgConfig::BLKID PkgConfig::CRYPTSETUP PkgConfig::MOUNT)
add_dependencies(lea-mount lea-cryptsetup-preload nbdkit-lea-filter)

if(LEA_INSTALL)
  install(TARGETS lea-mount DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT disk)
endif()
