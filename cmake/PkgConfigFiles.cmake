# Installs a pkg-config file with each of the components `provider` and `static`. They find the
# prefix from their own place, since `cmake --install --prefix` and cpack choose it later.

function(lea_install_pc_file component name folder)
  if(IS_ABSOLUTE "${folder}")
    string(REPLACE " " "\\ " prefix "${CMAKE_INSTALL_PREFIX}")
  else()
    file(RELATIVE_PATH up "/${folder}" /)
    string(REGEX REPLACE "/$" "" prefix "\${pcfiledir}/${up}")
  endif()

  set(includedir "${CMAKE_INSTALL_INCLUDEDIR}")
  set(libdir "${CMAKE_INSTALL_LIBDIR}")
  set(modulesdir "${LEA_MODULES_DESTINATION}")
  foreach(variable includedir libdir modulesdir)
    if(NOT IS_ABSOLUTE "${${variable}}")
      string(PREPEND ${variable} "\${prefix}/")
    endif()
    string(REPLACE " " "\\ " ${variable} "${${variable}}")
  endforeach()

  set(libraries -llea_provider)
  if(lea_core IN_LIST LEA_STATIC_TARGETS)
    string(APPEND libraries " -llea_core")
  endif()
  if(WIN32)
    string(APPEND libraries " -lbcrypt")
  endif()

  set(file ${PROJECT_BINARY_DIR}/package/${name}.pc)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${component}.pc.in ${file} @ONLY)
  install(FILES ${file} DESTINATION ${folder} COMPONENT ${component})
endfunction()

# The first names no library of ours, and share/pkgconfig is searched on every distribution.
lea_install_pc_file(provider ${PROJECT_NAME} ${CMAKE_INSTALL_DATADIR}/pkgconfig)
lea_install_pc_file(static ${PROJECT_NAME}-static ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
