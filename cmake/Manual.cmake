# Installs the manual, which the man pages refer to, and CHANGELOG.md. Each link in a page is
# changed to lead to the installed file. A link to a file that isn't installed becomes plain text.

# Sets `result` to the installed path of a file of the project, or to "" if it isn't installed.
function(lea_installed_path result file)
  set(${result} "" PARENT_SCOPE)
  if(file MATCHES "^docs(/.*)?$")
    set(${result} "${CMAKE_INSTALL_FULL_DOCDIR}/manual${CMAKE_MATCH_1}" PARENT_SCOPE)
  elseif(file MATCHES "^(CHANGELOG\\.md|openssl\\.cnf\\.example)$")
    set(${result} "${CMAKE_INSTALL_FULL_DOCDIR}/${file}" PARENT_SCOPE)
  elseif(file MATCHES "^lea[^/]*\\.cnf$")
    set(${result} "${CMAKE_INSTALL_FULL_DATADIR}/${PROJECT_NAME}/${file}" PARENT_SCOPE)
  endif()
endfunction()

function(lea_install_page page)
  get_filename_component(source_folder "${PROJECT_SOURCE_DIR}/${page}" DIRECTORY)
  lea_installed_path(installed_page "${page}")
  get_filename_component(installed_folder "${installed_page}" DIRECTORY)

  file(READ "${PROJECT_SOURCE_DIR}/${page}" text)
  string(REPLACE "](" "<link>" marked "${text}") # a CMake list can't hold an unpaired bracket
  string(REGEX MATCHALL "<link>[A-Za-z0-9_./-]+[#)]" links "${marked}")
  foreach(link IN LISTS links)
    string(REGEX REPLACE "<link>(.*)." "\\1" link "${link}")
    get_filename_component(file "${link}" ABSOLUTE BASE_DIR "${source_folder}")
    file(RELATIVE_PATH file "${PROJECT_SOURCE_DIR}" "${file}")
    lea_installed_path(installed "${file}")
    string(REPLACE "." "\\." pattern "${link}")
    if(installed)
      file(RELATIVE_PATH new_link "${installed_folder}" "${installed}")
      string(REGEX REPLACE "]\\(${pattern}([#)])" "](${new_link}\\1" text "${text}")
    else()
      string(REGEX REPLACE "\\[([^][]*)]\\(${pattern}(#[^)]*)?\\)" "\\1" text "${text}")
    endif()
  endforeach()

  file(WRITE "${PROJECT_BINARY_DIR}/manual/${page}" "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}")
  file(RELATIVE_PATH subfolder "${CMAKE_INSTALL_FULL_DOCDIR}" "${installed_folder}")
  install(FILES "${PROJECT_BINARY_DIR}/manual/${page}"
          DESTINATION "${CMAKE_INSTALL_DOCDIR}/${subfolder}" COMPONENT provider)
endfunction()

file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" docs/*.md)
foreach(page IN LISTS pages ITEMS CHANGELOG.md)
  lea_install_page("${page}")
endforeach()
get_filename_component(docs "${PROJECT_SOURCE_DIR}/docs" REALPATH) # a link would be copied as one
install(DIRECTORY "${docs}/" DESTINATION ${CMAKE_INSTALL_DOCDIR}/manual COMPONENT provider
        PATTERN __pycache__ EXCLUDE PATTERN *.md EXCLUDE)
