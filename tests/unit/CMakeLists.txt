# Each FOLDER/NAME_test.c is a cmocka program; the other C files in its folder are its support code.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
add_custom_target(unit_tests)
if(FRAMECLEAR_TESTS)
  add_dependencies(unit_tests frameclear_decode_test)
endif()

# Another target's back end takes the place of the native one in the tests that are named after it.
# It brings its own copy of the shared emitters, as the VM's have the native one inlined.
# The tests that run generated code are also run under qemu.
set(other_targets aarch64 sparcv9)
list(REMOVE_ITEM other_targets ${TALLY_TARGET})
foreach(other ${other_targets})
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/arch/${other}/*.c)
  add_library(${other}_back_end OBJECT ${sources} ${TALLY_EMITTERS})
  target_link_libraries(${other}_back_end PRIVATE tally_settings)
  target_link_options(${other}_back_end INTERFACE LINKER:--allow-multiple-definition)
  add_test(NAME ${other}_under_qemu COMMAND ${PROJECT_SOURCE_DIR}/tests/cross/unit ${other})
  set_tests_properties(${other}_under_qemu PROPERTIES TIMEOUT 300)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS */*.c)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  if(name MATCHES "^x86_64_" AND NOT TALLY_TARGET STREQUAL x86_64)
    continue() # its back end asks the processor that it is built for
  elseif(name MATCHES "_test$")
    cmake_path(GET source PARENT_PATH folder)
    file(GLOB support ${folder}/*.c)
    list(FILTER support EXCLUDE REGEX "_test\\.c$")
    add_executable(${name} ${source} ${support})
    target_link_libraries(${name} PRIVATE tally_vm PkgConfig::CMOCKA)
    string(REGEX REPLACE "_.*" _back_end back_end ${name})
    if(TARGET ${back_end})
      target_link_libraries(${name} PRIVATE ${back_end})
    endif()
    if(name STREQUAL checked_test) # it has its own copy of the checks, so that any build runs it
      set(checks base/sync/checked.c base/sync/mutex.c snapshot/check_pointers.c)
      list(TRANSFORM checks PREPEND ${PROJECT_SOURCE_DIR}/src/)
      target_sources(${name} PRIVATE ${checks})
      target_compile_definitions(${name} PRIVATE CHECKED=1)
    endif()
    if(name STREQUAL monitor_test) # it has no JDK to make exceptions of
      target_link_options(${name} PRIVATE LINKER:--wrap=throw_format)
    endif()
    if(name MATCHES "^(passes|lanes)_test$") # see jit/made_up_unit.c
      target_link_options(${name} PRIVATE LINKER:--wrap=masm_vector_unit)
    endif()
    target_compile_definitions(${name} PRIVATE TEST_JDK="${TALLY_JDK}" TEST_SOURCE_DIR="${folder}")
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300
                         ENVIRONMENT "${TALLY_TEST_ENVIRONMENT}")
    add_dependencies(unit_tests ${name})
  endif()
endforeach()
