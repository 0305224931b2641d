# Installs what find_package(LEA) reads. Either of `provider` and `static` serves it alone.
include(CMakePackageConfigHelpers)

function(lea_install_package_config)
  set(templates ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(made ${PROJECT_BINARY_DIR}/package)
  set(folder ${CMAKE_INSTALL_LIBDIR}/cmake/LEA)

  # An installed target has the name of its alias, and none of the source tree's include folders.
  foreach(target lea_headers ${LEA_STATIC_TARGETS})
    string(REGEX REPLACE "^lea_" "" name ${target})
    set_property(TARGET ${target} PROPERTY EXPORT_NAME ${name})
    foreach(property INTERFACE_INCLUDE_DIRECTORIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES)
      get_property(folders TARGET ${target} PROPERTY ${property})
      list(TRANSFORM folders REPLACE ".+" "$<BUILD_INTERFACE:\\0>")
      set_property(TARGET ${target} PROPERTY ${property} ${folders})
    endforeach()
  endforeach()

  configure_package_config_file(${templates}/LEAConfig.cmake.in ${made}/LEAConfig.cmake
                                INSTALL_DESTINATION ${folder} NO_SET_AND_CHECK_MACRO)
  write_basic_package_version_file(${made}/LEAConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  foreach(component provider static)
    install(FILES ${made}/LEAConfig.cmake ${made}/LEAConfigVersion.cmake
            DESTINATION ${folder} COMPONENT ${component})
    install(EXPORT LEAHeaders NAMESPACE LEA:: DESTINATION ${folder} COMPONENT ${component})
  endforeach()
  install(EXPORT LEAStatic NAMESPACE LEA:: DESTINATION ${folder} COMPONENT static)

  # install(EXPORT) would insist on the module's absolute path, and so refuse a copy under DESTDIR.
  set(modules_dir "${LEA_MODULES_DESTINATION}")
  if(NOT IS_ABSOLUTE "${modules_dir}")
    string(PREPEND modules_dir "\${PACKAGE_PREFIX_DIR}/")
  endif()
  configure_file(${templates}/LEAModule.cmake.in ${made}/LEAModule.cmake @ONLY)
  install(FILES ${made}/LEAModule.cmake DESTINATION ${folder} COMPONENT provider)
endfunction()

lea_install_package_config()
