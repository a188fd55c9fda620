# Start-up time is the product: the command links libc alone, and none of the VM.
file(GLOB cli_sources CONFIGURE_DEPENDS *.c)
add_executable(tally ${cli_sources} ../base/base.c ../base/cache_folder.c
               ../base/fault_injection.c ../base/spare_memory.c)
target_link_libraries(tally PRIVATE tally_settings)
