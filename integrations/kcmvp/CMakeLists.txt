# The two scripts that go with lea-approved.so, and the install rules of all three.
foreach(script lea-cavp lea-seal)
  configure_file(${script} ${PROJECT_BINARY_DIR}/${script} COPYONLY)
endforeach()

if(LEA_INSTALL AND LEA_MODULES_DESTINATION)
  install(TARGETS lea-approved DESTINATION "${LEA_MODULES_DESTINATION}" COMPONENT provider)
  # `cmake --install --strip` and cpack strip the module as they install it, which removes its seal.
  install(CODE "
    get_filename_component(module [[${LEA_MODULES_DESTINATION}/lea-approved.so]] ABSOLUTE
                           BASE_DIR \"\${CMAKE_INSTALL_PREFIX}/\")
    get_filename_component(module \"\${module}\" ABSOLUTE) # the prefix may be relative too
    execute_process(COMMAND [[${LEA_SEALING_PYTHON}]] [[${LEA_SEAL}]] \"\$ENV{DESTDIR}\${module}\"
                    RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR \"Cannot seal lea-approved.so\")
    endif()" COMPONENT provider)
endif()
