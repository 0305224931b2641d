# Builds the man pages from their Markdown in docs/, into man/ in the build folder, and installs
# them. Include this after the tools, since a tool's page is made only if the tool is.
include(GNUInstallDirs)

find_program(LEA_LOWDOWN lowdown DOC "Converts the man pages")
if(NOT LEA_LOWDOWN)
  message(STATUS "Not building the man pages: there is no lowdown")
  return()
endif()

set(lea_man_converter ${CMAKE_CURRENT_LIST_DIR}/ConvertManPage.cmake)

function(lea_add_man_page name section component)
  set(markdown ${PROJECT_SOURCE_DIR}/docs/${name}.md)
  set(page ${PROJECT_BINARY_DIR}/man/man${section}/${name}.${section})
  add_custom_command(
    OUTPUT ${page}
    COMMAND ${CMAKE_COMMAND} -DLOWDOWN=${LEA_LOWDOWN} -DMARKDOWN=${markdown} -DPAGE=${page}
            "-DFOOTER=${PROJECT_NAME} ${PROJECT_VERSION}" -P ${lea_man_converter}
    DEPENDS ${markdown} ${lea_man_converter}
    VERBATIM)
  add_custom_target(lea_man_${name} ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section} COMPONENT ${component})
endfunction()

lea_add_man_page(provider-lea 7 provider)
lea_add_man_page(EVP_CIPHER-LEA 7 provider)
if(TARGET lea-file)
  lea_add_man_page(lea-file 1 file)
endif()
if(TARGET lea-cryptsetup)
  lea_add_man_page(lea-cryptsetup 8 cryptsetup)
  install(FILES ${PROJECT_BINARY_DIR}/man/man8/lea-cryptsetup.8
          DESTINATION ${CMAKE_INSTALL_MANDIR}/man8 COMPONENT disk EXCLUDE_FROM_ALL)
endif()
if(TARGET lea-mount)
  lea_add_man_page(lea-mount 8 disk)
endif()
if(TARGET nbdkit-lea-filter)
  lea_add_man_page(nbdkit-lea-filter 1 disk)
endif()
