/* Closing a shared arena of java.lang.foreign, whose memory other threads may be using.
 *
 * Every access is a method marked @Scoped, which tests that the arena is open and then touches the
 * memory, with no fence or lock. The JDK marks the arena closed, calls closeScope0, and frees the
 * memory. So closeScope0 must wait out each thread that is between such a test and its access, and
 * must keep optimized code from relying on a test that it made earlier. */
#include "jdk/entry.h"
#include "jit/deopt/deopt.h"
#include "jit/deopt/records.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/park.h"

/* A loop may have made one test for all its iterations. Only the newest frame can be stopped in
 * such a loop, as optimized code reads memory anew after a call. */
static void forget_earlier_tests(const JavaFrame *newest) {
  if (newest->code->kind == CODE_OPTIMIZED && record_table(newest->code)->has_scoped_access)
    deoptimize_later(newest);
}

/* The whole stack is searched, as an access may have to load a class after its test. */
static void find_scoped_access(Thread *target, void *found) {
  JavaFrame frame;
  bool more = frames_first(target, &frame);
  if (more) forget_earlier_tests(&frame);
  while (more && !(frame.method->annotations & ANNOTATION_SCOPED)) more = frames_next(&frame);
  *(bool *)found = more;
}

static bool is_in_scoped_access(Thread *thread, const Object *java_thread) {
  bool found = false;
  Thread *target = java_thread_owner(java_thread);
  return target && thread_handshake(thread, target, find_scoped_access, &found) && found;
}

/* It is enough to see each thread outside of an access once, as its next test will fail. So closing
 * always succeeds, and the error that JDK 25 offers to throw in other threads is not needed. */
static bool close_scope(Thread *thread) {
  const Object *threads = java_thread_all_with_unlisted(thread);
  for (int32_t i = 0; threads && i < array_length(threads); i++)
    while (is_in_scoped_access(thread, array_get(threads, i))) thread_yield(thread);
  return threads != NULL;
}

#define SCOPED "jdk/internal/misc/ScopedMemoryAccess"

DIRECT_NATIVES({SCOPED, "registerNatives", NULL, native_do_nothing},
               {SCOPED, "closeScope0", NULL, close_scope});
