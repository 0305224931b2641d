# The install rules of the components `provider` and `static`. Each tool has its own.
include(${CMAKE_CURRENT_LIST_DIR}/ModulesDirectory.cmake)

if(LEA_MODULES_DESTINATION)
  message(STATUS "The LEA module will be installed in ${LEA_MODULES_DESTINATION}")
  install(TARGETS ${LEA_MODULE_TARGET} DESTINATION "${LEA_MODULES_DESTINATION}" COMPONENT provider)
else()
  # A guess would install a module that OpenSSL never finds. Building needs no answer.
  set(advice "Cannot tell where this OpenSSL looks for modules: to install, set LEA_MODULES_DIR")
  message(STATUS "${advice}")
  install(CODE "message(FATAL_ERROR \"${advice}\")" COMPONENT provider)
endif()

install(TARGETS lea_headers EXPORT LEAHeaders INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/lea DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT provider
        FILES_MATCHING PATTERN *.h PATTERN builtin.h EXCLUDE)
install(FILES lea.cnf lea-legacy-names.cnf DESTINATION ${CMAKE_INSTALL_DATADIR}/${PROJECT_NAME}
        COMPONENT provider)
install(FILES openssl.cnf.example DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT provider)
include(${CMAKE_CURRENT_LIST_DIR}/Manual.cmake)

install(TARGETS ${LEA_STATIC_TARGETS} EXPORT LEAStatic DESTINATION ${CMAKE_INSTALL_LIBDIR}
        COMPONENT static INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/lea DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT static
        FILES_MATCHING PATTERN *.h)

include(${CMAKE_CURRENT_LIST_DIR}/PackageConfig.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/PkgConfigFiles.cmake)
