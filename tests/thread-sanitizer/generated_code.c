/* Linked into the VM of `make test-threads`, to tell ThreadSanitizer of what it cannot see.
 *
 * Generated code is not instrumented, so its locks, volatile accesses and loads of published code
 * order nothing for the sanitizer. All of it is therefore taken for one synchronization object: C
 * acquires that when it is entered from generated code, and releases it when it goes back or has
 * made optimized code. What is still reported are races between calls of the runtime that overlap,
 * and with the VM's own threads.
 *
 * GCC's -finstrument-functions calls these two hooks, so the VM's source needs no annotations. */
#include "jit/opt/backend.h"
#include "jit/opt/compilation.h"
#include "runtime/execution.h"

#include <sanitizer/tsan_interface.h>

#define HOOK __attribute__((no_instrument_function, no_sanitize_thread))

static char generated_code;

static HOOK bool is_generated(const void *pc) {
  return (uintptr_t)pc - address_space.code.start < address_space.code.size_bytes;
}

HOOK void enter_function(void *function, void *caller) __asm__("__cyg_profile_func_enter");
HOOK void leave_function(void *function, void *caller) __asm__("__cyg_profile_func_exit");

/* The optimizer follows references that Java code has stored, as a Java thread would. */
static HOOK bool reads_constants(const void *function) {
  return function == (void *)compilation_object;
}

HOOK void enter_function(void *function, void *caller) {
  if (is_generated(caller) || reads_constants(function)) __tsan_acquire(&generated_code);
  if (function == (void *)execution_call) __tsan_release(&generated_code);
}

HOOK void leave_function(void *function, void *caller) {
  if (function == (void *)execution_call) __tsan_acquire(&generated_code);
  if (is_generated(caller) || function == (void *)backend_compile) __tsan_release(&generated_code);
}
