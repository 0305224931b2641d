# Makes one man page with lowdown:
#   cmake -DLOWDOWN=PROGRAM -DMARKDOWN=name.md -DPAGE=name.7 -DFOOTER=TEXT -P ConvertManPage.cmake
cmake_minimum_required(VERSION 3.18)

file(READ "${MARKDOWN}" text)
if(NOT text MATCHES "^# ([^(\n]+)\\(([1-8])\\)\n(.*)")
  message(FATAL_ERROR "${MARKDOWN} must begin with \"# name(section)\"")
endif()
string(TOUPPER "${CMAKE_MATCH_1}" title)
set(section ${CMAKE_MATCH_2})

# A link to another man page needs no address.
string(REGEX REPLACE "\\[([^]]+\\([1-8]\\))\\]\\([^)]+\\)" "\\1" text "${CMAKE_MATCH_3}")
file(WRITE "${PAGE}.md" "${text}")
execute_process(COMMAND "${LOWDOWN}" -Tman -M shiftheadinglevelby=-1 --out-no-smarty
                        --parse-no-intraemph --parse-no-super --parse-no-autolink
                INPUT_FILE "${PAGE}.md" OUTPUT_VARIABLE body RESULT_VARIABLE status)
file(REMOVE "${PAGE}.md")
if(NOT status EQUAL 0)
  message(FATAL_ERROR "lowdown could not convert ${MARKDOWN}: ${status}")
endif()

# tbl would give each column an equal share of the line, and warn of a word that is wider. So a cell
# of one word keeps its own width, and the last column takes what is left.
string(REGEX REPLACE "T{\n([^ |\n]+)\nT}" "\\\\&\\1" body "${body}")
string(REGEX REPLACE " expand( allbox;\n[lb ]+\n[l ]+)\\." "\\1x." body "${body}")

# The first line has man run tbl. The last three keep names and commands fit to paste: no
# hyphenation, no padding, and ASCII where groff would set typographic marks.
string(TIMESTAMP date "%Y-%m-%d" UTC) # SOURCE_DATE_EPOCH overrides it
file(WRITE "${PAGE}" "'\\\" t
.TH ${title} ${section} ${date} \"${FOOTER}\"
.nh
.ad l
.tr -\\-'\\(aq`\\(ga^\\(ha~\\(ti
${body}")
