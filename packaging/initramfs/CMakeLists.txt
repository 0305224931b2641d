# What an initramfs does before it unlocks a volume. No prefix applies, because initramfs-tools and
# dracut search only /usr, so a plain `cmake --install` leaves these files out.
add_executable(lea-volume-state volume_state.c)
target_link_libraries(lea-volume-state PRIVATE lea_header OpenSSL::Crypto)

if(LEA_INSTALL)
  set(on_request COMPONENT cryptsetup EXCLUDE_FROM_ALL)
  set(folder /usr/libexec/lea-cryptsetup)

  configure_file(list-files.in list-files @ONLY)
  install(TARGETS lea-volume-state DESTINATION ${folder} ${on_request})
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/list-files wrap-cryptsetup wrap-systemd-cryptsetup
          DESTINATION ${folder} ${on_request})
  install(FILES before-unlock.sh wrap-cryptroot.sh DESTINATION ${folder} ${on_request})
  install(PROGRAMS initramfs-tools-hook DESTINATION /usr/share/initramfs-tools/hooks
          RENAME lea-cryptsetup ${on_request})
  install(PROGRAMS dracut-module-setup.sh DESTINATION /usr/lib/dracut/modules.d/95lea-cryptsetup
          RENAME module-setup.sh ${on_request})
endif()
