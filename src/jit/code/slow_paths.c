/* Polling, throwing, allocating and locking on behalf of compiled code. */
#include "jit/code/slow_paths.h"

#include "counters/thread/events.h"
#include "jit/code/frames.h"
#include "jit/code/method_state.h"
#include "runtime/arithmetic.h"
#include "runtime/classes/link/resolve.h"
#include "runtime/classes/link/signature_polymorphic.h"
#include "runtime/debugging.h"
#include "runtime/exception.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/safepoint.h"

#include <math.h>

void slow_poll_at_entry(Thread *thread) {
  const FrameLinks *links = (const FrameLinks *)thread->anchor; /* the calling stub's frame */
  thread_poll(thread, (uintptr_t)links->fp - code_at(links->pc)->frame_bytes);
  if (UNLIKELY(thread->hooks & HOOKS_EVERYWHERE)) debug_hook_newest_frame(thread);
}

void slow_poll_in_loop(Thread *thread) { thread_poll(thread, UINTPTR_MAX); }

static bool throws_if_null(Thread *thread, const Object *object) {
  if (!object) throw_new(thread, KNOWN_NullPointerException);
  return !object;
}

/* A handler can close a loop that has no back edge, so this polls too. */
void slow_throw(Thread *thread, Object *exception) {
  if (thread->stack_limit == UINTPTR_MAX) slow_poll_in_loop(thread); /* it has been asked to stop */
  if (exception_pending(thread)) return;
  if (!throws_if_null(thread, exception)) throw_object(thread, exception);
  thread->reported_exception = NULL; /* to a debugger, each athrow is news */
}

void slow_rethrow(Thread *thread, Object *exception) {
  slow_throw(thread, exception);
  if (debug_has_need(NEED_THROWS)) thread->reported_exception = exception;
  events_rethrow(thread); /* so that a counting run does not count the throw twice */
}

/* A call looks at its receiver before it links, but a linkage error comes first (JVMS 6.5). */
static bool call_links(Thread *thread, Instruction at) {
  Class *pool = method_pool(at.method);
  return !(opcode_flags(at.opcode) & OPCODE_INVOKES) || at.opcode == OP_invokedynamic ||
         resolve_is_polymorphic(pool, at.pool_index, at.opcode) ||
         resolve_method(thread, pool, at.pool_index, at.opcode);
}

void slow_throw_null(Thread *thread) {
  if (call_links(thread, frames_current_instruction(thread)))
    throw_new(thread, KNOWN_NullPointerException);
}

void slow_throw_bounds(Thread *thread, const Object *array, int32_t index) {
  throw_index_out_of_bounds(thread, index, array_length(array));
}

void slow_throw_division(Thread *thread) {
  throw_format(thread, KNOWN_ArithmeticException, "/ by zero");
}

void slow_throw_cast(Thread *thread, const Object *object, const Class *wanted) {
  throw_class_cast(thread, object_class(object), wanted);
}

void slow_throw_store(Thread *thread, const Object *value) {
  throw_array_store(thread, object_class(value));
}

void slow_throw_receiver(Thread *thread, const Object *receiver) {
  Instruction at = frames_current_instruction(thread);
  if (!call_links(thread, at)) return;
  throw_format(thread, KNOWN_IllegalAccessError,
               "Receiver class %s must be the current class or a subtype of interface %s",
               class_java_name(object_class(receiver)).text,
               class_java_name(at.method->holder).text);
}

Object *slow_new(Thread *thread, Class *class) {
  if (!class) {
    Instruction at = frames_current_instruction(thread);
    class = resolve_class(thread, method_pool(at.method), at.pool_index);
  }
  return class ? object_instantiate(thread, class) : NULL;
}

void slow_store_element(Thread *thread, Object *array, int32_t index, const Object *value) {
  if (throws_if_null(thread, array)) return;
  if ((uint32_t)index >= (uint32_t)array_length(array)) {
    slow_throw_bounds(thread, array, index);
  } else if (value && !object_is_instance(value, object_class(array)->component)) {
    slow_throw_store(thread, value);
  } else {
    array_set(array, index, value);
  }
}

Object *slow_new_multi(Thread *thread, const Value *first_length) {
  Instruction at = frames_current_instruction(thread);
  uint32_t count = method_state(at.method)->bytecode.bytes[at.bci + 3];
  int32_t lengths[UINT8_MAX];
  for (uint32_t i = 0; i < count; i++) lengths[i] = (first_length - i)->i;
  Class *class = resolve_class(thread, method_pool(at.method), at.pool_index);
  return class ? events_count_tree(thread, array_new_multi(thread, class, lengths, count)) : NULL;
}

Object *slow_new_multi_of(Thread *thread, Class *class, const Object *lengths) {
  uint32_t count = (uint32_t)array_length(lengths);
  return events_count_tree(thread,
                           array_new_multi(thread, class, ELEMENTS(int32_t, lengths), count));
}

void slow_lock(Thread *thread, Object *object) {
  if (!throws_if_null(thread, object)) monitor_enter_or_unmount(thread, object);
}

void slow_unlock(Thread *thread, Object *object) {
  if (!throws_if_null(thread, object)) monitor_exit(thread, object);
}

uint32_t slow_float_remainder(UNUSED Thread *thread, uint32_t left, uint32_t right) {
  return (uint32_t)(Value){
      .f = java_float_remainder(int_value((int32_t)left).f, int_value((int32_t)right).f)}
      .i;
}

uint64_t slow_double_remainder(UNUSED Thread *thread, uint64_t left, uint64_t right) {
  return (uint64_t)(Value){
      .d = java_remainder(long_value((int64_t)left).d, long_value((int64_t)right).d)}
      .j;
}
