# Start-up time is the product: the command links libc alone, and none of the VM.
file(GLOB cli_sources CONFIGURE_DEPENDS *.c)
add_executable(tally ${cli_sources})
target_link_libraries(tally PRIVATE tally_tool_base)
if(TALLY_SANITIZE_THREADS)
  target_sources(tally PRIVATE ../../tests/thread-sanitizer/settings.c)
endif()
