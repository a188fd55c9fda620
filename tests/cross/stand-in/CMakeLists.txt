# A JDK for tests on SPARC, for which Debian 12 has none: a few of the host's modules in a big-endian
# image, and as much of their native libraries as the tests call.
set(image ${CMAKE_CURRENT_BINARY_DIR}/image)
add_custom_command(
  OUTPUT ${jdk}/release
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${image}
  COMMAND ${TALLY_JDK}/bin/jlink --endian big --output ${image}
          --add-modules java.sql,jdk.management,jdk.unsupported
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${image}/conf ${jdk}/conf
  COMMAND ${CMAKE_COMMAND} -E make_directory ${jdk}/lib
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${image}/lib/security ${jdk}/lib/security
  COMMAND ${CMAKE_COMMAND} -E copy ${image}/lib/modules ${image}/lib/tzdb.dat
          ${image}/lib/jrt-fs.jar ${jdk}/lib
  COMMAND ${CMAKE_COMMAND} -E copy ${image}/release ${jdk}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${image}
  VERBATIM)
add_custom_target(jdk ALL DEPENDS ${jdk}/release)

# The VM looks for any boot class's natives in libjava first, so that also serves for libnio,
# libzip and the libraries of management.
add_library(java MODULE channels.c classes.c files.c inflater.c libraries.c
            management.c nio.c system.c)
add_library(jimage MODULE empty.c)
add_library(management MODULE empty.c)
add_library(management_ext MODULE empty.c)
add_library(jli MODULE launcher.c)
add_library(verify MODULE verify.c)
foreach(library java jimage management management_ext jli verify)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${jdk}/lib)
  target_include_directories(${library} SYSTEM PRIVATE ${TALLY_JDK}/include
                             ${TALLY_JDK}/include/linux)
  target_compile_definitions(${library} PRIVATE _GNU_SOURCE)
  target_compile_options(${library} PRIVATE -Wno-unused-parameter)
  add_dependencies(jdk ${library})
endforeach()
target_include_directories(java PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(java PRIVATE m)
