/* Decides which threads' Java frames a collection traces. The world is stopped. */
#include "runtime/roots/stacks.h"

#include "base/options.h"
#include "base/stats.h"
#include "runtime/execution.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/thread_list.h"

/* Fewer frames take no time to speak of. Tracing them all lets retired code be freed sooner. */
enum { MANY_FRAMES = 2000 };

static uint32_t pass_count;
static bool has_many_frames;

STAT(stacks_passed_over, "threads", "stacks that collections passed over");

/* Any other safepoint may have changed the frames of any thread. */
void stacks_begin_pause(void) {
  static uint64_t last_stop;
  bool follows_other_stop = thread_stop_count != last_stop + 1;
  last_stop = thread_stop_count;
  for (Thread *thread = NULL; (thread = thread_next(thread));)
    if (follows_other_stop || thread == current_thread) thread_forget_dormancy(thread);
}

static void trace(Thread *thread, Collection *collection) {
  bool may_sleep = (has_many_frames || options.mark_stress) && thread != current_thread;
  TracedFrames frames = execution_trace_frames(thread, collection, may_sleep);
  STORE_RELAXED(&thread->is_dormant, frames.are_settled);
  thread->traced_stack = (TracedStack){frames.count, pass_count, collection_marking(collection)};
}

static bool is_marked(const Thread *thread, const Collection *collection) {
  uint32_t marking = collection_marking(collection);
  return marking && thread->traced_stack.marking == marking;
}

bool stacks_trace(Collection *collection, uint32_t *lag) {
  bool is_complete = true;
  size_t frame_count = 0;
  pass_count++;
  *lag = 0;
  for (Thread *thread = NULL; (thread = thread_next(thread));) {
    bool is_wanted = collection_is_full(collection) && !is_marked(thread, collection);
    if (!LOAD_RELAXED(&thread->is_dormant) || (is_wanted && collection_has_time(collection))) {
      trace(thread, collection);
    } else {
      is_complete &= !is_wanted;
      execution_pass_over_frames(thread);
      *lag = MAX(*lag, pass_count - thread->traced_stack.pass);
      stat_add(&stacks_passed_over, 1);
    }
    frame_count += thread->traced_stack.frame_count;
  }
  has_many_frames = frame_count >= MANY_FRAMES;
  return is_complete;
}
