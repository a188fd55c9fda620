option(TALLY_SANITIZE "Build with ASan and UBSan, for the C unit tests" OFF)
if(TALLY_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  # Instrumented code is slow to optimize, and misleads GCC's flow-based warnings.
  set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O1 -g1")
  add_compile_options(-Wno-error)
  # Much of what a VM allocates lives as long as the process. The collector scans C frames, so
  # their variables must stay on the real stack. Another target's back end overrides the native one.
  set(TALLY_TEST_ENVIRONMENT
      ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=0:detect_odr_violation=0
      UBSAN_OPTIONS=print_stacktrace=1)
endif()

# CI builds these on top of the release build, so they are optimized only as far as is quick.
option(TALLY_CHECKED "Assert what the comments promise: see src/base/sync/checked.h" OFF)
option(TALLY_SANITIZE_THREADS "Build the VM with ThreadSanitizer" OFF)
if(TALLY_CHECKED OR TALLY_SANITIZE_THREADS)
  set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O1 -g1")
endif()
if(TALLY_SANITIZE_THREADS)
  # It warns of fences, which it does not model. The VM's are for generated code.
  add_compile_options(-fsanitize=thread -Wno-tsan)
  add_link_options(-fsanitize=thread)
endif()
