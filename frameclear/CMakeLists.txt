# frameclear builds alone, or as part of another project through add_subdirectory. It offers:
#
#   frameclear                  link it for the header and the library
#   frameclear_hooks            the same, and compiles the linking target's sources with the hook
#   FRAMECLEAR_COMPILE_OPTIONS  the options that add the hook, for chosen sources
#   frameclear_patch(TARGET)    runs frameclear-patch on a target whenever it is linked
cmake_minimum_required(VERSION 3.25)
project(frameclear VERSION 0.1.0 LANGUAGES C ASM)

set(FRAMECLEAR_CACHE_BITS 12 CACHE STRING "The cache has 2^N entries; N is 8 to 16")
if(CMAKE_CROSSCOMPILING)
  option(FRAMECLEAR_TESTS "Build frameclear's tests" OFF)
else()
  option(FRAMECLEAR_TESTS "Build frameclear's tests" ON)
endif()

# Ask the compiler, so that naming a cross compiler is all it takes to build for its target.
execute_process(COMMAND ${CMAKE_C_COMPILER} -dumpmachine OUTPUT_VARIABLE machine
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
if(machine MATCHES "^x86_64-")
  set(arch x86_64)
  set(hook_options -pg -mfentry)
  set(integer_only -mgeneral-regs-only)
elseif(machine MATCHES "^aarch64-")
  set(arch aarch64)
  set(hook_options -fpatchable-function-entry=2)
  set(integer_only -mgeneral-regs-only)
elseif(machine MATCHES "^sparc64-")
  set(arch sparcv9)
  set(hook_options -fpatchable-function-entry=3)
  set(integer_only -msoft-float)
elseif(machine MATCHES "^powerpc-" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set(arch ppc32)
  set(hook_options -pg)
  set(integer_only -msoft-float)
else()
  message(FATAL_ERROR "frameclear does not support ${CMAKE_C_COMPILER_ID} for ${machine}")
endif()
# The unwind table tells where a function ends, which matters behind a switch.
set(FRAMECLEAR_COMPILE_OPTIONS ${hook_options} -fasynchronous-unwind-tables
    CACHE INTERNAL "The options that make functions call the hook")
# No code refers to the constructor, nor to a hook that is installed at run time. A static link
# may leave out the unwind table's index.
set(link_options -Wl,-u,frameclear_start,-u,frameclear_hook,--eh-frame-hdr)
# The first call of a lazily bound function goes through the dynamic linker, which saves every
# argument and vector register on the stack, dead or not. The callee's frames then cover those words
# without clearing them, and the callee may be the collector. So all symbols are bound at load time.
list(APPEND link_options -Wl,-z,now)

# What runs inside the hook must leave the floating-point and vector arguments alone. So it uses
# only integer registers, and is optimized in every build type, lest the compiler call memcpy.
file(GLOB decoders CONFIGURE_DEPENDS src/decode/*.c)
set(in_hook ${decoders} src/counts.c src/enter.c src/module.c src/arch/${arch}/target.c)
set_source_files_properties(${in_hook} PROPERTIES COMPILE_OPTIONS
  "${integer_only};-O2;-ffreestanding;-fno-stack-protector;-fno-sanitize=all")

add_library(frameclear STATIC ${in_hook} src/arch/${arch}/hook.S src/report.c src/start.c
            src/symbols.c)
if("-pg" IN_LIST hook_options)
  target_sources(frameclear PRIVATE src/arch/no_gprof.c)
else()
  target_sources(frameclear PRIVATE src/arch/padding.c)
endif()
set_target_properties(frameclear PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden
                      POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF
                      ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
target_include_directories(frameclear PUBLIC include PRIVATE src)
target_compile_definitions(frameclear PRIVATE _GNU_SOURCE CACHE_BITS=${FRAMECLEAR_CACHE_BITS})
target_compile_options(frameclear PRIVATE -Wall -Wextra)
target_link_options(frameclear INTERFACE ${link_options})

add_library(frameclear_hooks INTERFACE)
target_compile_options(frameclear_hooks INTERFACE
                       "$<$<COMPILE_LANGUAGE:C,CXX>:${FRAMECLEAR_COMPILE_OPTIONS}>")
target_link_libraries(frameclear_hooks INTERFACE frameclear)

add_executable(frameclear-patch tool/main.c)
target_include_directories(frameclear-patch PRIVATE src)
target_compile_definitions(frameclear-patch PRIVATE _GNU_SOURCE)
target_link_libraries(frameclear-patch PRIVATE frameclear)

# The program runs on the target. Where it cannot be run, the hook does its work at run time.
function(frameclear_patch target)
  if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    add_custom_command(TARGET ${target} POST_BUILD COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR}
                       $<TARGET_FILE:frameclear-patch> $<TARGET_FILE:${target}> VERBATIM)
    add_dependencies(${target} frameclear-patch)
  endif()
endfunction()

# The paths in frameclear.pc are relative to it, so the prefix may be chosen at installation.
list(JOIN FRAMECLEAR_COMPILE_OPTIONS " " pc_compile_options)
list(JOIN link_options " " pc_link_options)
configure_file(frameclear.pc.in frameclear.pc @ONLY)
install(TARGETS frameclear ARCHIVE DESTINATION lib COMPONENT frameclear)
install(TARGETS frameclear-patch RUNTIME DESTINATION bin COMPONENT frameclear)
install(FILES include/frameclear.h DESTINATION include COMPONENT frameclear)
install(FILES ${PROJECT_BINARY_DIR}/frameclear.pc DESTINATION lib/pkgconfig COMPONENT frameclear)

if(FRAMECLEAR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
