# Run by cpack before each kind of package. The kernel module's scripts are written for dpkg.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  list(REMOVE_ITEM CPACK_COMPONENTS_ALL dkms)
endif()
