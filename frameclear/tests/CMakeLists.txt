find_package(PkgConfig REQUIRED)
find_package(Python3 REQUIRED)
pkg_check_modules(frameclear_cmocka REQUIRED IMPORTED_TARGET cmocka)

# Built from the sources, so that a sanitizer in the surrounding build sees the decoders.
add_executable(frameclear_decode_test decode_test.c ${decoders})
target_include_directories(frameclear_decode_test PRIVATE ../src)
set_target_properties(frameclear_decode_test PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(frameclear_decode_test PRIVATE PkgConfig::frameclear_cmocka)
add_test(NAME frameclear_decode COMMAND frameclear_decode_test)
set_tests_properties(frameclear_decode PROPERTIES LABELS "frameclear;unit")

# The rest use the library as installed for each target; toolchain.py lists the toolchains, which
# are those of an x86-64 host.
if(NOT arch STREQUAL "x86_64")
  return()
endif()

function(add_python_test name toolchain)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS frameclear ENVIRONMENT
    "FRAMECLEAR_WORK=${CMAKE_CURRENT_BINARY_DIR}/installed;FRAMECLEAR_TOOLCHAIN=${toolchain}")
endfunction()

# A fourth argument, `long`, makes it a long test, which tries more variants.
function(add_suite suite toolchain target)
  string(JOIN _ name frameclear ${suite} ${toolchain} ${ARGN})
  add_python_test(${name} ${toolchain} -m unittest test_${suite})
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED frameclear_${target})
  if(ARGN)
    set_property(TEST ${name} APPEND PROPERTY LABELS long)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT FRAMECLEAR_THOROUGH=1)
  endif()
endfunction()

foreach(target x86_64 aarch64 sparc64 powerpc)
  add_python_test(frameclear_install_${target} ${target} toolchain.py)
  set_tests_properties(frameclear_install_${target} PROPERTIES FIXTURES_SETUP frameclear_${target})
  add_suite(poison ${target} ${target})
  add_suite(poison ${target} ${target} long)
  add_suite(programs ${target} ${target} long)
endforeach()
foreach(suite programs runtime native)
  add_suite(${suite} x86_64 x86_64)
endforeach()
foreach(target aarch64 sparc64 powerpc)
  add_suite(runtime ${target} ${target} long)
endforeach()

add_suite(poison clang x86_64)
foreach(suite poison programs runtime native)
  add_suite(${suite} clang x86_64 long)
endforeach()
