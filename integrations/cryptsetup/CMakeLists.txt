# lea-cryptsetup, and the library that it preloads into the system's cryptsetup.
add_library(lea-cryptsetup-preload MODULE preload.c)
set_target_properties(lea-cryptsetup-preload PROPERTIES PREFIX "")
target_link_libraries(lea-cryptsetup-preload PRIVATE lea_installed_files OpenSSL::Crypto)

add_executable(lea-cryptsetup
  action.c
  boot.c
  command.c
  kernel.c
  key_size.c
  keyslot_loss.c
  main.c
  preflight.c
  program.c
  proof.c
  recovery/export_record.c
  recovery/files.c
  recovery/hazards.c
  recovery/header_file.c
  recovery/key_input.c
  recovery/late_repair.c
  recovery/safe_start.c
  report.c
  scratch.c)
target_compile_definitions(lea-cryptsetup PRIVATE LEA_VERSION="${PROJECT_VERSION}")
target_include_directories(lea-cryptsetup PRIVATE .)
target_link_libraries(lea-cryptsetup PRIVATE lea_header lea_installed_files lea_volume_lock OpenSSL::Crypto
                      PkgConfig::POPT)
add_dependencies(lea-cryptsetup ${LEA_MODULE_TARGET} lea-cryptsetup-preload)

# `--component disk` installs these too. packaging/PackageLayout.cmake takes them out of its package.
if(LEA_INSTALL)
  foreach(component IN ITEMS cryptsetup "disk;EXCLUDE_FROM_ALL")
    install(TARGETS lea-cryptsetup DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT ${component})
    install(TARGETS lea-cryptsetup-preload DESTINATION ${CMAKE_INSTALL_LIBDIR}/${PROJECT_NAME}
            COMPONENT ${component})
    install(FILES cryptsetup-lea.patch cryptsetup-recovery.patch
            DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT ${component})
  endforeach()
endif()
