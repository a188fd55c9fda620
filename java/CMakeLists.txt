# tally.jar. It is compiled for Java 8, so that a project on any JDK can depend on it.
file(GLOB java_sources CONFIGURE_DEPENDS tally/*.java)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(jar ${CMAKE_BINARY_DIR}/share/tally/tally.jar)
add_custom_command(
  OUTPUT ${jar}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_BINARY_DIR}/share/tally
  COMMAND ${TALLY_JDK}/bin/javac --release 8 -d ${classes} ${java_sources}
  COMMAND ${TALLY_JDK}/bin/jar --create --file ${jar} --date=2000-01-01T00:00:00Z -C ${classes} .
  DEPENDS ${java_sources}
  VERBATIM)
add_custom_target(tally_jar ALL DEPENDS ${jar})

# The main class of `tally explore --test`.
set(one_test ${CMAKE_CURRENT_SOURCE_DIR}/junit/tally/junit/OneTest.java)
set(junit_classes ${CMAKE_BINARY_DIR}/lib/tally/junit)
add_custom_command(
  OUTPUT ${junit_classes}/tally/junit/OneTest.class
  COMMAND ${TALLY_JDK}/bin/javac -d ${junit_classes} ${one_test}
  DEPENDS ${one_test}
  VERBATIM)
add_custom_target(one_test ALL DEPENDS ${junit_classes}/tally/junit/OneTest.class)
