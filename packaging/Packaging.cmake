# `cpack` makes a .deb and an .rpm of the provider and, if they were built, of lea-file, of
# lea-cryptsetup and of the other disk tools. It also makes a .deb of the kernel module's sources,
# for DKMS.
if(CMAKE_VERSION VERSION_LESS 3.19)
  message(STATUS "Not making packages: they need CMake 3.19")
  return()
endif()

# The domain .invalid is reserved for addresses that lead nowhere.
set(LEA_PACKAGE_CONTACT "${PROJECT_NAME} <maintainer@${PROJECT_NAME}.invalid>" CACHE STRING
    "The packages' maintainer, as Name <address>")
set(LEA_PACKAGE_RELEASE 1 CACHE STRING "The packages' revision, after the project's version")

find_program(LEA_DEB_TOOL dpkg-shlibdeps)
find_program(LEA_RPM_TOOL rpmbuild)
mark_as_advanced(LEA_DEB_TOOL LEA_RPM_TOOL)
if(LEA_DEB_TOOL AND NOT LEA_RPM_TOOL)
  message(STATUS "cpack will make no .rpm: there is no rpmbuild")
  set(CPACK_GENERATOR DEB)
elseif(LEA_RPM_TOOL AND NOT LEA_DEB_TOOL)
  message(STATUS "cpack will make no .deb: there is no dpkg-shlibdeps")
  set(CPACK_GENERATOR RPM)
else()
  set(CPACK_GENERATOR DEB RPM)
endif()

set(CPACK_PACKAGE_CONTACT "${LEA_PACKAGE_CONTACT}")
set(CPACK_PACKAGE_VENDOR ${PROJECT_NAME})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "LEA block cipher for OpenSSL")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/PackageLayout.cmake)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageKinds.cmake)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")

set(CPACK_COMPONENTS_ALL provider)
set(CPACK_COMPONENT_PROVIDER_DESCRIPTION
    "This provider gives unmodified OpenSSL 3 and 4 the LEA block cipher
(KS X 3246, ISO/IEC 29192-2), on SIMD code chosen for the processor.")

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RELEASE ${LEA_PACKAGE_RELEASE})
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PROVIDER_PACKAGE_NAME ${PROJECT_NAME})
set(CPACK_DEBIAN_PROVIDER_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PROVIDER_PACKAGE_ENHANCES openssl)

set(CPACK_RPM_COMPONENT_INSTALL ON)
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_RELEASE ${LEA_PACKAGE_RELEASE})
set(CPACK_RPM_PACKAGE_LICENSE Apache-2.0)
set(CPACK_RPM_PACKAGE_GROUP Unspecified)
set(CPACK_RPM_PROVIDER_PACKAGE_NAME ${PROJECT_NAME})
# The pkg-config file must not bring development packages to everyone who loads the module.
# The files are stripped already, and a second strip would remove lea-approved.so's seal.
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none
%define __requires_exclude pkg-?config
%define __strip /bin/true")
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_RPM_CHANGELOG_FILE ${PROJECT_BINARY_DIR}/package/rpm-changelog)
string(TIMESTAMP date "%a %b %d %Y" UTC) # SOURCE_DATE_EPOCH overrides it
file(WRITE ${CPACK_RPM_CHANGELOG_FILE}
     "* ${date} ${LEA_PACKAGE_CONTACT} - ${PROJECT_VERSION}-${LEA_PACKAGE_RELEASE}\n"
     "- Package version ${PROJECT_VERSION}. CHANGELOG.md lists the changes.\n")

# lea-file links one release of libcrypto, which the provider's package must not depend on.
if(TARGET lea-file)
  list(APPEND CPACK_COMPONENTS_ALL file)
  set(CPACK_COMPONENT_FILE_DESCRIPTION
      "lea-file encrypts files and backups with the LEA block cipher, under a key
or a passphrase. It detects damage, and writes only data that it has verified.")
  set(CPACK_DEBIAN_FILE_PACKAGE_SECTION utils)
  set(CPACK_RPM_FILE_PACKAGE_SUMMARY "File encryption with the LEA block cipher")
  set(CPACK_DEBIAN_PROVIDER_PACKAGE_SUGGESTS ${PROJECT_NAME}-file)
endif()

if(TARGET lea-cryptsetup)
  set(version ${PROJECT_VERSION}-${LEA_PACKAGE_RELEASE})
  list(APPEND CPACK_COMPONENTS_ALL cryptsetup)
  set(CPACK_COMPONENT_CRYPTSETUP_DESCRIPTION
      "lea-cryptsetup creates LUKS volumes that are encrypted with LEA, and
converts volumes to and from it, the running root among them.")
  set(CPACK_DEBIAN_CRYPTSETUP_PACKAGE_SECTION admin)
  set(CPACK_RPM_CRYPTSETUP_PACKAGE_SUMMARY "cryptsetup with the LEA block cipher")
  set(CPACK_DEBIAN_CRYPTSETUP_PACKAGE_DEPENDS "${PROJECT_NAME} (= ${version}), cryptsetup-bin")
  set(CPACK_RPM_CRYPTSETUP_PACKAGE_REQUIRES "${PROJECT_NAME} = ${version}, cryptsetup")
  # In 1.0.0, these files were in the package of the disk tools. The exact dependencies keep the
  # two releases apart, and a Breaks would stop `dpkg --install *.deb`.
  set(CPACK_DEBIAN_CRYPTSETUP_PACKAGE_REPLACES "${PROJECT_NAME}-disk (<< 1.1.0)")
  set(CPACK_RPM_CRYPTSETUP_PACKAGE_CONFLICTS "${PROJECT_NAME}-disk < 1.1.0")

  set(deb_needs "${PROJECT_NAME} (= ${version})" "${PROJECT_NAME}-cryptsetup (= ${version})")
  set(rpm_needs "${PROJECT_NAME} = ${version}" "${PROJECT_NAME}-cryptsetup = ${version}")
  if(TARGET nbdkit-lea-filter)
    # Exactly this release of nbdkit, in any of the distribution's revisions.
    list(APPEND deb_needs "nbdkit (>= ${NBDKIT_VERSION})" "nbdkit (<< ${NBDKIT_VERSION}.0~)")
    list(APPEND rpm_needs "nbdkit = ${NBDKIT_VERSION}")
  endif()
  if(TARGET lea-mount)
    list(APPEND deb_needs libnbd-bin fuse3 mount)
    list(APPEND rpm_needs nbdfuse fuse3 util-linux)
  endif()

  list(APPEND CPACK_COMPONENTS_ALL disk)
  set(CPACK_COMPONENT_DISK_DESCRIPTION
      "These tools create, convert and mount LUKS volumes that are encrypted
with LEA, on a kernel that does not have that cipher.")
  set(CPACK_DEBIAN_DISK_PACKAGE_SECTION admin)
  set(CPACK_RPM_DISK_PACKAGE_SUMMARY "Disk tools for the LEA block cipher")
  list(JOIN deb_needs ", " CPACK_DEBIAN_DISK_PACKAGE_DEPENDS)
  list(JOIN rpm_needs ", " CPACK_RPM_DISK_PACKAGE_REQUIRES)
endif()

get_property(dkms_control_files GLOBAL PROPERTY LEA_DKMS_CONTROL_FILES)
if(dkms_control_files AND LEA_ARCH MATCHES "^(X86_64|AARCH64)$")
  list(APPEND CPACK_COMPONENTS_ALL dkms)
  set(CPACK_COMPONENT_DKMS_DESCRIPTION
      "DKMS builds this module for each kernel whose headers are installed. It
gives Linux the LEA block cipher, for cryptsetup, crypttab and the root.")
  set(CPACK_DEBIAN_DKMS_PACKAGE_SECTION kernel)
  set(CPACK_DEBIAN_DKMS_PACKAGE_SHLIBDEPS OFF)
  set(CPACK_DEBIAN_DKMS_PACKAGE_CONTROL_EXTRA ${dkms_control_files})
  set(CPACK_DEBIAN_DKMS_PACKAGE_RECOMMENDS mokutil)
  if(LEA_ARCH STREQUAL "X86_64")
    set(needs "dkms, kmod, nasm")
    set(flavours amd64 cloud-amd64 rt-amd64 generic)
  else()
    set(needs "dkms, kmod")
    set(flavours arm64 cloud-arm64 rt-arm64 generic)
  endif()
  # A metapackage brings the headers of each new kernel. The last is Ubuntu's.
  list(JOIN flavours " | linux-headers-" headers)
  set(CPACK_DEBIAN_DKMS_PACKAGE_DEPENDS "${needs}, linux-headers-${headers}")
endif()

# For PackageLayout.cmake, which sees only variables that begin with CPACK_.
set(CPACK_LEA_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_LEA_MULTIARCH "${CMAKE_LIBRARY_ARCHITECTURE}")
if(NOT LEA_MODULES_DIR)
  set(CPACK_LEA_MODULES_DIR "${LEA_MODULES_DESTINATION}")
endif()
if(IS_ABSOLUTE "${LEA_NBDKIT_FILTERDIR}")
  set(CPACK_LEA_FILTER_DIR "${LEA_NBDKIT_FILTERDIR}")
endif()
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(CPACK_LEA_RPM_LIBDIR /usr/lib64)
else()
  set(CPACK_LEA_RPM_LIBDIR /usr/lib)
endif()

# These folders belong to other packages.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/share/licenses /usr/share/man
    /usr/share/man/man1 /usr/share/man/man7 /usr/share/man/man8 ${CPACK_LEA_RPM_LIBDIR}/ossl-modules
    ${CPACK_LEA_RPM_LIBDIR}/nbdkit ${CPACK_LEA_RPM_LIBDIR}/nbdkit/filters /usr/share/pkgconfig
    /usr/${CMAKE_INSTALL_LIBDIR}/cmake /usr/lib/dracut /usr/lib/dracut/modules.d /usr/libexec
    /usr/share/initramfs-tools /usr/share/initramfs-tools/hooks)

include(CPack)
