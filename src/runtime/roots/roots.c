/* The runtime's side of a collection, which heap/host.h declares: stopping the world, and showing
 * the collector every root and weak table. The VM's C frames are scanned conservatively, and pin
 * what they point at. All other roots are exact. */
#include "base/options.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/execution.h"
#include "runtime/objects/handles.h"
#include "runtime/objects/string_table.h"
#include "runtime/roots/references.h"
#include "runtime/roots/stacks.h"
#include "runtime/thread_events.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/thread_list.h"
#include "runtime/threads/virtual_thread.h"

typedef struct Pause {
  void (*work)(void *context);
  void *context;
} Pause;

static void retire_and_work(void *context) {
  const Pause *pause = context;
  for (Thread *thread = NULL; (thread = thread_next(thread));) heap_retire(&thread->allocator);
  stacks_begin_pause();
  pause->work(pause->context);
  if (agents_join_collections) agents_end_pause();
}

void host_stop_world(void (*work)(void *context), void *context) {
  thread_stop_world(current_thread, retire_and_work, &(Pause){work, context});
  /* The JDK's threads for references start only now. On a schedule, the time must repeat. */
  if (!options.takes_turns || references_are_pending()) java_thread_launch_deferred();
  if (agents_join_collections) agents_after_pause();
}

static void run_background(UNUSED Thread *thread) { heap_run_background(); }

bool host_start_background_thread(void) {
  return thread_start_service("Tally marker", run_background);
}

void host_poll(void) {
  Thread *thread = current_thread;
  if (!(atomic_load_explicit(&thread->attention, memory_order_relaxed) & ATTENTION_STOP)) return;
  VmSegment segment;
  thread_push_segment(thread, &segment);
  thread_block_while_stopped(thread);
  thread_pop_segment(thread, &segment);
}

void host_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns) {
  VmSegment segment;
  thread_begin_safe(current_thread, &segment);
  futex_wait(word, expected, deadline_ns);
  thread_end_safe(current_thread, &segment);
}

/* Stack words are read whatever they hold, and a thread in native code may be writing others beside
 * them. The sanitizers would object to both. */
__attribute__((no_sanitize_address, no_sanitize_thread)) static void
pin_words(Collection *collection, const void *low, const void *high) {
  for (const uintptr_t *word = low; word < (const uintptr_t *)high; word++)
    if (range_contains(&address_space.heap, *word)) collection_pin(collection, *word);
}

void host_pin_roots(Collection *collection) {
  for (Thread *thread = NULL; (thread = thread_next(thread));) {
    for (const VmSegment *segment = thread->segments; segment; segment = segment->older)
      pin_words(collection, segment->low, segment->base); /* a stretch of the VM's C frames */
    Object *const *pins = thread->pins.items; /* the objects of JNI's critical sections */
    for (uint32_t i = 0; i < thread->pins.count; i++)
      collection_pin(collection, (uintptr_t)pins[i]);
  }
  monitor_pin_unmounted(collection);
}

static void trace_lock_stack(Thread *thread, Collection *collection) {
  for (uintptr_t *entry = thread->lock_base; entry < thread->lock_top; entry++) {
    Object *object = lock_entry_object(*entry);
    collection_trace(collection, &object);
    *entry = (uintptr_t)object | (*entry & LOCK_ENTRY_RECURSIVE);
  }
}

bool host_trace_roots(Collection *collection) {
  if (agents_join_collections) agents_begin_collection();
  for (Thread *thread = NULL; (thread = thread_next(thread));) {
    collection_trace(collection, &thread->java_thread);
    collection_trace(collection, &thread->mounted_thread);
    collection_trace(collection, &thread->exception);
    collection_trace(collection, &thread->async_exception);
    collection_trace(collection, &thread->reported_exception);
    trace_lock_stack(thread, collection);
    handle_trace_locals(thread, collection);
  }
  uint32_t lag;
  bool is_complete = stacks_trace(collection, &lag);
  virtual_thread_trace_roots(collection);
  handle_trace_globals(collection);
  references_trace_roots(collection);
  string_table_trace_roots(collection);
  loader_trace_roots(collection);
  execution_trace_roots(collection, lag);
  return is_complete;
}

void host_sweep_weak(Collection *collection) {
  handle_sweep_weak(collection);
  string_table_sweep(collection);
  if (agents_join_collections) agents_sweep(collection);
  if (collection_is_full(collection)) execution_sweep(collection);
  loader_sweep(collection);
}

bool host_sweep_step(void) { return string_table_sweep_step() || loader_free_next_unloaded(); }
