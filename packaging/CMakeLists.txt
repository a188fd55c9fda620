# The build folder is laid out as an installation, so its lib/ and share/ are installed whole.
set(share ${CMAKE_BINARY_DIR}/share)
install(TARGETS tally DESTINATION bin)
install(DIRECTORY ${CMAKE_BINARY_DIR}/lib ${share} DESTINATION . USE_SOURCE_PERMISSIONS)
install(FILES ../README.md DESTINATION share/doc/tally)
install(DIRECTORY ../docs DESTINATION share/doc/tally)

configure_file(completion.bash ${share}/bash-completion/completions/tally COPYONLY)

# The man page takes its commands and options from `tally --help`.
set(summary "Java virtual machine that starts fast and counts work exactly")
if(NOT CMAKE_CROSSCOMPILING)
  find_program(HELP2MAN help2man REQUIRED)
  set(sections ${CMAKE_CURRENT_SOURCE_DIR}/tally.h2m)
  file(MAKE_DIRECTORY ${share}/man/man1)
  add_custom_command(
    OUTPUT ${share}/man/man1/tally.1
    COMMAND ${HELP2MAN} --no-info --name=${summary} --version-string=${PROJECT_VERSION}
            --include=${sections} --output=${share}/man/man1/tally.1 $<TARGET_FILE:tally>
    DEPENDS tally ${sections}
    VERBATIM)
  add_custom_target(man_page ALL DEPENDS ${share}/man/man1/tally.1)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tally)
set(CPACK_PACKAGE_CONTACT "The Tally project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY ${summary})
set(CPACK_PACKAGE_DESCRIPTION "Tally runs unmodified Java programs on the class library of an
installed OpenJDK 17, 21 or 25, in the place of HotSpot.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openjdk-17-jre-headless)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openjdk-17-jdk-headless, libcapstone4")
include(CPack)
