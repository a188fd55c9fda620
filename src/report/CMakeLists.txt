# tally-report reads profiles. It is a program of its own so that the VM needs none of its libraries.
pkg_check_modules(REPORT_LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0>=2.68 jansson>=2.13
                  libprotobuf-c libzip zlib)
find_program(PROTOC_C protoc-c REQUIRED)

add_custom_command(
  OUTPUT pprof.pb-c.c pprof.pb-c.h
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/export --c_out=. pprof.proto
  DEPENDS export/pprof.proto)

# Appends to `texts` the C string `name`: an HTML page with its styles and scripts inside.
function(embed_page name script_file)
  set(shared export/page.html export/page.css export/page.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shared} ${script_file} ${ARGN})
  file(READ export/page.html page)
  file(READ export/page.css shared_style)
  file(READ export/page.js shared_script)
  file(READ ${script_file} script)
  if(ARGN)
    file(READ ${ARGN} style)
  endif()
  string(CONFIGURE "${page}" page @ONLY)
  string(HEX "${page}" bytes)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  set(texts "${texts}static const unsigned char ${name}[] = {${bytes}0};\n" PARENT_SCOPE)
endfunction()
embed_page(report_page export/page_report.js)
embed_page(diff_page diff/page_diff.js diff/page_diff.css)
file(CONFIGURE OUTPUT page_texts.h CONTENT "${texts}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(tally-report ${sources} pprof.pb-c.c)
target_include_directories(tally-report SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tally-report PRIVATE tally_tool_base PkgConfig::REPORT_LIBRARIES)
set_target_properties(tally-report PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                              ${CMAKE_BINARY_DIR}/lib/tally)
