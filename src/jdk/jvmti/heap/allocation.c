/* Events of allocation: samples of all objects, those that native code has the VM make, and the
 * exhaustion of memory.
 *
 * Compiled code allocates from its thread's buffer, and comes to the runtime only when that is used
 * up. So the buffer is cut short at the next sample, and code runs unchanged while it is sampled.
 */
#include "jdk/jvmti/events.h"
#include "runtime/execution.h"
#include "runtime/thread_events.h"
#include "runtime/threads/thread_list.h"

#include <math.h>

/* JVMTI's default. */
static _Atomic jint interval_bytes = 512 * KB;

/* A callback's own allocations are not reported. */
static _Thread_local bool is_reporting;

/* ---- Samples ---- */

/* Exponential gaps give each byte the same chance, whatever pattern a program allocates in. */
static uint64_t next_gap_bytes(void) {
  static _Atomic uint64_t draws;
  uint64_t bits = ++draws * 0x9e3779b97f4a7c15U; /* SplitMix64 */
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return (uint64_t)(-log((double)((bits >> 11) + 1) * 0x1p-53) * interval_bytes);
}

static void cut_buffer(Thread *thread) {
  Allocator *allocator = &thread->allocator;
  uint64_t allocated_bytes = thread_allocated_bytes(thread);
  uint64_t gap_bytes =
      align_down(thread->next_sample_bytes - MIN(allocated_bytes, thread->next_sample_bytes),
                 OBJECT_ALIGNMENT);
  uint64_t left_bytes = (uintptr_t)allocator->end - (uintptr_t)allocator->next;
  /* The next buffer will be twice this size. */
  allocator->buffer_bytes =
      (uint32_t)align_down(MIN(allocator->buffer_bytes, gap_bytes / 2), OBJECT_ALIGNMENT);
  if (left_bytes <= gap_bytes) return;
  allocator->end -= left_bytes - gap_bytes;
  allocator->retired_bytes -= left_bytes - gap_bytes;
}

static void plan_sample(Thread *thread) {
  thread->next_sample_bytes = thread_allocated_bytes(thread) + next_gap_bytes();
}

static bool is_sample(Thread *thread) {
  bool is_first = thread->next_sample_bytes == 0 && interval_bytes > 0;
  if (thread_allocated_bytes(thread) <= thread->next_sample_bytes) return false;
  plan_sample(thread);
  return !is_first;
}

static jvmtiError JNICALL SetHeapSamplingInterval(jvmtiEnv *env, jint size_bytes) {
  ENTER_JVMTI_FROM_ANY_THREAD(thread, env, IN_ONLOAD_OR_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_generate_sampled_object_alloc_events);
  RETURN_UNLESS(size_bytes >= 0, ILLEGAL_ARGUMENT);
  interval_bytes = size_bytes;
  if (thread) {
    plan_sample(thread);
    cut_buffer(thread);
  }
  return JVMTI_ERROR_NONE;
}

/* ---- Posting ---- */

/* Both events' callbacks have the same type. */
static void post_object(Thread *thread, AgentEvent event, Object *object) {
  for (Delivery it = delivery_begin(thread, event); delivery_next(&it);) {
    jobject handle = to_jni(thread, object);
    jclass class = class_to_jni(thread, object_class(object));
    jlong size_bytes = (jlong)object_size_bytes(object);
    DELIVER(&it, jvmtiEventVMObjectAlloc, it.jni, it.java_thread, handle, class, size_bytes);
  }
}

/* An agent finds the other allocations by instrumenting bytecode. */
static bool is_for_native_code(const Thread *thread) {
  JavaFrame frame;
  return !frames_first(thread, &frame) || frame.method->access & ACC_NATIVE;
}

/* The object may have become old during a callback. */
static void dirty_cards(const Object *object) {
  if (object_shape(object)->kind == SHAPE_PRIMITIVE_ARRAY) return;
  uint8_t *first = card_of(object);
  const uint8_t *last = card_of((const char *)object + object_size_bytes(object) - 1);
  memset(first, CARD_DIRTY, (size_t)(last - first) + 1);
}

void agents_note_allocation(Thread *thread, Object *object) {
  if (is_reporting || !thread->java_thread) return;
  bool samples = agents_want(AGENT_EVENT_SAMPLED_OBJECT_ALLOC);
  bool is_sampled = samples && is_sample(thread);
  bool is_by_vm = agents_want(AGENT_EVENT_VM_OBJECT_ALLOC) && is_for_native_code(thread);
  is_reporting = true;
  if (is_sampled) post_object(thread, AGENT_EVENT_SAMPLED_OBJECT_ALLOC, object);
  if (is_by_vm) post_object(thread, AGENT_EVENT_VM_OBJECT_ALLOC, object);
  is_reporting = false;
  if (is_sampled || is_by_vm) dirty_cards(object);
  if (samples) cut_buffer(thread);
}

void agents_post_exhaustion(Thread *thread, Exhaustion what, const char *message) {
  static _Thread_local bool is_posting; /* the callback may run out too */
  if (is_posting) return;
  is_posting = true;
  for (Delivery it = delivery_begin(thread, AGENT_EVENT_RESOURCE_EXHAUSTED); delivery_next(&it);)
    DELIVER(&it, jvmtiEventResourceExhausted, it.jni, (jint)what, NULL, message);
  is_posting = false;
}

JVMTI_PART(part) {
  part->table->SetHeapSamplingInterval = SetHeapSamplingInterval;
  jvmtiCapabilities *always = &part->always.named;
  always->can_generate_sampled_object_alloc_events = true;
  always->can_generate_vm_object_alloc_events = true;
  always->can_generate_resource_exhaustion_heap_events = true;
  always->can_generate_resource_exhaustion_threads_events = true;
  part->solo.named.can_generate_sampled_object_alloc_events = true; /* there is one interval */
}
