# Builds the man pages from their Markdown in docs/, into man/ in the build folder, and installs
# them. Include this after the disk tools, since a tool's page is made only if the tool is.
include(GNUInstallDirs)

find_program(LEA_AWK NAMES awk gawk mawk DOC "Converts the man pages")
if(NOT LEA_AWK)
  message(STATUS "Not building the man pages: there is no awk")
  return()
endif()

set(lea_man_converter ${CMAKE_CURRENT_LIST_DIR}/markdown_to_man.awk)

function(lea_add_man_page name section component)
  set(markdown ${PROJECT_SOURCE_DIR}/docs/${name}.md)
  set(folder ${PROJECT_BINARY_DIR}/man/man${section})
  set(page ${folder}/${name}.${section})
  string(TIMESTAMP date "%Y-%m-%d" UTC) # SOURCE_DATE_EPOCH overrides it
  add_custom_command(
    OUTPUT ${page}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ${LEA_AWK} -v "source=${PROJECT_NAME} ${PROJECT_VERSION}" -v date=${date}
            -v output=${page} -f ${lea_man_converter} ${markdown}
    DEPENDS ${markdown} ${lea_man_converter}
    VERBATIM)
  add_custom_target(lea_man_${name} ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section} COMPONENT ${component})
endfunction()

lea_add_man_page(provider-lea 7 provider)
lea_add_man_page(EVP_CIPHER-LEA 7 provider)
if(TARGET lea-cryptsetup)
  lea_add_man_page(lea-cryptsetup 8 disk)
endif()
if(TARGET lea-mount)
  lea_add_man_page(lea-mount 8 disk)
endif()
if(TARGET nbdkit-lea-filter)
  lea_add_man_page(nbdkit-lea-filter 1 disk)
endif()
