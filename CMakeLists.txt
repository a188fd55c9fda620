cmake_minimum_required(VERSION 3.25)
project(Tally VERSION 0.1.0 LANGUAGES C ASM)

set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
add_compile_options(-Wall -Wextra -Werror)

find_package(PkgConfig REQUIRED)
enable_testing()

include(cmake/Jdk.cmake)
include(cmake/Sanitize.cmake)
add_subdirectory(src)
add_subdirectory(src/cli)
if(NOT CMAKE_CROSSCOMPILING) # profiles are the same on every target, so the host's tool reads them
  add_subdirectory(src/report)
endif()
add_subdirectory(packaging)
add_subdirectory(tests/unit)
