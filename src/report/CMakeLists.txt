# tally-report reads profiles. It is a program of its own so that the VM needs none of its libraries.
pkg_check_modules(REPORT_LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0>=2.68 jansson>=2.13
                  libprotobuf-c libzip zlib)
find_program(PROTOC_C protoc-c REQUIRED)

add_custom_command(
  OUTPUT pprof.pb-c.c pprof.pb-c.h
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/export --c_out=. pprof.proto
  DEPENDS export/pprof.proto)

# The HTML page with its style and script inside, as the C string `page`.
set_property(DIRECTORY PROPERTY CMAKE_CONFIGURE_DEPENDS export/page.html export/page.css
                                                        export/page.js)
file(READ export/page.css style)
file(READ export/page.js script)
file(READ export/page.html page)
string(CONFIGURE "${page}" page @ONLY)
string(HEX "${page}" bytes)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
file(CONFIGURE OUTPUT page.h CONTENT "static const unsigned char page[] = {${bytes}0};\n")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(tally-report ${sources} pprof.pb-c.c)
target_include_directories(tally-report SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tally-report PRIVATE tally_tool_base PkgConfig::REPORT_LIBRARIES)
set_target_properties(tally-report PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                              ${CMAKE_BINARY_DIR}/lib/tally)
