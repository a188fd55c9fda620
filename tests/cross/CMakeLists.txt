# What a cross build needs to run: a JDK for its target in jdk/, and the script `tally`.
set(jdk ${CMAKE_BINARY_DIR}/jdk)
if(TALLY_TARGET STREQUAL sparcv9)
  add_subdirectory(stand-in)
else()
  add_custom_command(OUTPUT ${jdk}/release
                     COMMAND ${PROJECT_SOURCE_DIR}/tools/cross/${TALLY_TARGET}-jdk ${CMAKE_BINARY_DIR}
                     VERBATIM)
  add_custom_target(jdk ALL DEPENDS ${jdk}/release)
endif()

list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
configure_file(tally.in ${CMAKE_BINARY_DIR}/tally @ONLY)
