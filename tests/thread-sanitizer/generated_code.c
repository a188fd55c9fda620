/* Linked into the VM of `make test-threads`, to tell ThreadSanitizer of what it cannot see.
 *
 * Generated code is not instrumented, so its locks, volatile accesses and loads of entries and
 * cells order nothing for the sanitizer. All of it is therefore taken for one synchronization
 * object. C acquires that when it is entered from generated code. It releases it when it goes back,
 * and when it publishes something in metadata. What is still reported are races between calls of
 * the runtime that overlap, and races with the VM's own threads.
 *
 * The compiler (-finstrument-functions) and the linker (--wrap) put in the calls of these hooks, so
 * the VM's source needs no annotations. */
#include "jit/opt/ir/compilation.h"
#include "runtime/execution.h"

#include <sanitizer/tsan_interface.h>

#define HOOK __attribute__((no_instrument_function, no_sanitize_thread))

static char generated_code;

static HOOK bool holds(const Range *range, const void *address) {
  return (uintptr_t)address - range->start < range->size_bytes;
}

static HOOK bool is_generated(const void *pc) { return holds(&address_space.code, pc); }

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
  if (is_generated(caller)) __tsan_release(&generated_code);
}

#define WRAP_STORE(bits)                                                           \
  void real_store##bits(void *address, uint##bits##_t value,                       \
                        int order) __asm__("__real___tsan_atomic" #bits "_store"); \
  HOOK void store##bits(void *address, uint##bits##_t value,                       \
                        int order) __asm__("__wrap___tsan_atomic" #bits "_store"); \
  HOOK void store##bits(void *address, uint##bits##_t value, int order) {          \
    if (order == __ATOMIC_RELEASE && holds(&address_space.metadata, address))      \
      __tsan_release(&generated_code);                                             \
    real_store##bits(address, value, order);                                       \
  }

WRAP_STORE(32)
WRAP_STORE(64)
