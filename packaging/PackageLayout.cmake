# Run by cpack on the staged files, to give each kind of package what its distributions expect.

function(compress file)
  execute_process(COMMAND gzip -9nf "${file}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(write_document path text)
  file(WRITE "${path}" "${text}")
  file(CHMOD "${path}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
endfunction()

function(add_debian_documents root package)
  set(folder "${root}/usr/share/doc/${package}")
  string(TIMESTAMP year "%Y" UTC)
  set(copyright "Copyright ${year} The ${CPACK_PACKAGE_NAME} project

Licensed under the Apache License, Version 2.0, whose text is in
/usr/share/common-licenses/Apache-2.0.
")
  if(package MATCHES "-dkms$")
    file(READ "${CPACK_LEA_LICENSE}.BSD-2-Clause" bsd)
    string(APPEND copyright "\nThe module is also offered under this licence:\n\n${bsd}")
  endif()
  write_document("${folder}/copyright" "${copyright}")
  string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
  set(version ${CPACK_PACKAGE_VERSION}-${CPACK_DEBIAN_PACKAGE_RELEASE})
  write_document("${folder}/changelog.Debian" "${package} (${version}) unstable; urgency=medium

  * Package version ${CPACK_PACKAGE_VERSION}.

 -- ${CPACK_PACKAGE_CONTACT}  ${date}
")
  compress("${folder}/changelog.Debian")
endfunction()

# Removes a folder of the package if it is empty, and then its parents likewise.
function(remove_empty_folders root folder)
  while(NOT folder STREQUAL "/")
    file(GLOB remaining "${root}${folder}/*")
    if(remaining)
      break()
    endif()
    file(REMOVE_RECURSE "${root}${folder}")
    get_filename_component(folder "${folder}" DIRECTORY)
  endwhile()
endfunction()

# Removes the files that another package, staged in `other_root`, also has.
function(remove_shared_files root other_root)
  file(GLOB_RECURSE files RELATIVE "${other_root}" "${other_root}/*")
  foreach(file IN LISTS files)
    file(REMOVE "${root}/${file}")
    get_filename_component(folder "/${file}" DIRECTORY)
    remove_empty_folders("${root}" "${folder}")
  endforeach()
endfunction()

# Moves a folder's files within the package, and removes the folders that this leaves empty.
function(move_files root from to)
  if(NOT from OR from STREQUAL to OR NOT EXISTS "${root}${from}")
    return()
  endif()
  file(GLOB files "${root}${from}/*")
  file(COPY ${files} DESTINATION "${root}${to}")
  file(REMOVE ${files})
  remove_empty_folders("${root}" "${from}")
endfunction()

# Tells find_package and pkg-config that the module has moved.
function(redirect_to_module root from to)
  if(NOT from)
    return()
  endif()
  file(GLOB_RECURSE files "${root}/*.pc" "${root}/LEAModule.cmake")
  foreach(file IN LISTS files)
    file(READ "${file}" text)
    string(REPLACE "${from}" "${to}" text "${text}")
    write_document("${file}" "${text}")
  endforeach()
endfunction()

# Debian wants a pkg-config file that names an architecture's folder to be in that architecture's.
function(move_pc_file_to_multiarch root)
  set(file "${root}/usr/share/pkgconfig/${CPACK_PACKAGE_NAME}.pc")
  if(CPACK_LEA_MULTIARCH AND EXISTS "${file}")
    file(READ "${file}" text)
    string(REGEX REPLACE "^prefix=[^\n]+" "prefix=/usr" text "${text}")
    write_document("${file}" "${text}")
    move_files("${root}" /usr/share/pkgconfig /usr/lib/${CPACK_LEA_MULTIARCH}/pkgconfig)
  endif()
endfunction()

# Otherwise the folders would have the builder's umask.
function(open_folders root)
  file(GLOB_RECURSE paths LIST_DIRECTORIES true "${root}/*")
  foreach(path IN LISTS paths)
    if(IS_DIRECTORY "${path}")
      file(CHMOD "${path}" PERMISSIONS ${CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
    endif()
  endforeach()
endfunction()

remove_shared_files("${CPACK_TEMPORARY_DIRECTORY}/disk" "${CPACK_TEMPORARY_DIRECTORY}/cryptsetup")

foreach(component IN LISTS CPACK_COMPONENTS_ALL)
  set(root "${CPACK_TEMPORARY_DIRECTORY}/${component}")
  set(package ${CPACK_PACKAGE_NAME})
  if(NOT component STREQUAL "provider")
    string(APPEND package -${component})
  endif()

  file(GLOB pages "${root}/usr/share/man/man?/*.[1-8]")
  foreach(page IN LISTS pages)
    compress("${page}")
  endforeach()

  if(CPACK_GENERATOR STREQUAL "DEB")
    add_debian_documents("${root}" ${package})
    move_pc_file_to_multiarch("${root}")
  elseif(CPACK_GENERATOR STREQUAL "RPM")
    move_files("${root}" "${CPACK_LEA_MODULES_DIR}" ${CPACK_LEA_RPM_LIBDIR}/ossl-modules)
    redirect_to_module("${root}" "${CPACK_LEA_MODULES_DIR}" ${CPACK_LEA_RPM_LIBDIR}/ossl-modules)
    move_files("${root}" "${CPACK_LEA_FILTER_DIR}" ${CPACK_LEA_RPM_LIBDIR}/nbdkit/filters)
    file(COPY "${CPACK_LEA_LICENSE}" DESTINATION "${root}/usr/share/licenses/${package}"
         NO_SOURCE_PERMISSIONS)
    # rpm finds the requirements only of libraries that are executable.
    file(GLOB_RECURSE libraries "${root}/*.so")
    if(libraries)
      file(CHMOD ${libraries} PERMISSIONS ${CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
    endif()
    # CPack would take every file with an absolute destination for a config file.
    set(CPACK_ABSOLUTE_DESTINATION_FILES_${component} "")
  endif()
  open_folders("${root}")
endforeach()
set(CPACK_ABSOLUTE_DESTINATION_FILES "")
