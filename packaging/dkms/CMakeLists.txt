# What makes the module's sources part of a system: DKMS builds them for each kernel, and the hooks
# put the result in the initramfs. No prefix applies, because those tools search fixed folders.
set(only_for_dkms COMPONENT dkms EXCLUDE_FROM_ALL)

configure_file(dkms.conf.in dkms.conf @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/dkms.conf DESTINATION ${LEA_DKMS_TREE} ${only_for_dkms})

install(PROGRAMS lea-boot-check DESTINATION /usr/libexec ${only_for_dkms})
install(PROGRAMS initramfs-tools-hook DESTINATION /usr/share/initramfs-tools/hooks RENAME lea
        ${only_for_dkms})
install(PROGRAMS dracut-module-setup.sh DESTINATION /usr/lib/dracut/modules.d/90lea
        RENAME module-setup.sh ${only_for_dkms})
install(PROGRAMS grub-default DESTINATION /etc/grub.d RENAME 11_lea ${only_for_dkms})
install(PROGRAMS kernel-prerm DESTINATION /etc/kernel/prerm.d RENAME lea ${only_for_dkms})

# For packaging/Packaging.cmake.
configure_file(debian/postinst.in debian/postinst @ONLY)
configure_file(debian/prerm.in debian/prerm @ONLY)
configure_file(debian/triggers debian/triggers COPYONLY)
configure_file(debian/conffiles debian/conffiles COPYONLY)
set(control_files conffiles postinst prerm triggers)
list(TRANSFORM control_files PREPEND ${CMAKE_CURRENT_BINARY_DIR}/debian/)
set_property(GLOBAL PROPERTY LEA_DKMS_CONTROL_FILES ${control_files})
