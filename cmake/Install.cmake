# The install rules of the components `provider` and `static`. The disk tools have their own.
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

install(FILES include/lea/names.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/lea COMPONENT provider)
install(FILES lea.cnf DESTINATION ${CMAKE_INSTALL_DATADIR}/${PROJECT_NAME} COMPONENT provider)
install(FILES openssl.cnf.example DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT provider)

install(TARGETS ${LEA_STATIC_TARGETS} DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT static)
install(FILES include/lea/builtin.h include/lea/names.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/lea COMPONENT static)
