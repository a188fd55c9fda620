# What a cross build needs to run: a JDK for its target in jdk/, and the script `tally`.
set(jdk ${CMAKE_BINARY_DIR}/jdk)
if(TALLY_TARGET STREQUAL sparcv9)
  add_subdirectory(stand-in)
else()
  add_custom_command(OUTPUT ${jdk}/release
                     COMMAND ${PROJECT_SOURCE_DIR}/tools/cross/${TALLY_TARGET}-jdk ${CMAKE_BINARY_DIR}
                     VERBATIM)
  add_custom_target(jdk ALL DEPENDS ${jdk}/release)
  configure_file(hotspot.in ${CMAKE_BINARY_DIR}/hotspot @ONLY)
endif()

# The VM runs bin/tally to write its start-up caches, and an emulated program can start only the
# host's. So the script takes that place.
set_target_properties(tally PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
configure_file(emulate.in ${CMAKE_BINARY_DIR}/emulate @ONLY)
configure_file(tally.in ${CMAKE_BINARY_DIR}/bin/tally @ONLY)
file(CREATE_LINK bin/tally ${CMAKE_BINARY_DIR}/tally SYMBOLIC)
