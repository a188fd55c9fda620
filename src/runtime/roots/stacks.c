/* Decides which threads' Java frames a collection traces. The world is stopped. */
#include "runtime/roots/stacks.h"

#include "base/options.h"
#include "base/stats.h"
#include "runtime/execution.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/thread_list.h"

#define PART_BYTES (64 * KB)
#define STRESS_PART_BYTES 256

/* Fewer frames take no time to speak of. Tracing them all lets retired code be freed sooner. */
enum { MANY_FRAMES = 2000 };

static uint32_t pass_count;
static bool has_many_frames;

STAT(frames_traced, "threads", "frames that collections traced");
STAT(parts_passed_over, "threads", "parts of stacks that collections passed over");

/* Any other safepoint may have changed the newest frames of any thread. */
void stacks_begin_pause(void) {
  static uint64_t last_stop;
  bool follows_other_stop = thread_stop_count != last_stop + 1;
  last_stop = thread_stop_count;
  for (Thread *thread = NULL; (thread = thread_next(thread));)
    if (follows_other_stop || thread == current_thread) thread_forget_dormancy(thread);
}

static void trace(Thread *thread, StackPart *part, Collection *collection) {
  bool will_run = thread == current_thread && part == &thread->newest_frames;
  bool may_sleep = (has_many_frames || options.mark_stress) && !will_run;
  execution_divide_frames(thread, part, options.mark_stress ? STRESS_PART_BYTES : PART_BYTES);
  TracedFrames frames = execution_trace_frames(thread, part, collection, may_sleep);
  STORE_RELAXED(&part->is_dormant, frames.are_settled);
  stat_add(&frames_traced, frames.count);
  part->frame_count = frames.count;
  part->pass = pass_count;
  part->marking = collection_marking(collection);
}

static bool is_marked(const StackPart *part, const Collection *collection) {
  uint32_t marking = collection_marking(collection);
  return marking && part->marking == marking;
}

/* False if a marking wants it, but has no time. */
static bool trace_or_pass_over(Thread *thread, StackPart *part, Collection *collection) {
  bool is_wanted = collection_is_full(collection) && !is_marked(part, collection);
  if (LOAD_RELAXED(&part->is_dormant) && !(is_wanted && collection_has_time(collection))) {
    stat_add(&parts_passed_over, 1);
    return !is_wanted;
  }
  trace(thread, part, collection);
  return true;
}

bool stacks_trace(Collection *collection, uint32_t *lag) {
  bool is_complete = true;
  size_t frame_count = 0;
  pass_count++;
  *lag = 0;
  for (Thread *thread = NULL; (thread = thread_next(thread));) {
    execution_forget_frames(thread);
    for (StackPart *part = &thread->newest_frames; part; part = part->older) {
      while (part->older && !part->older->watermark) stack_part_join_older(part);
      is_complete &= trace_or_pass_over(thread, part, collection);
      *lag = MAX(*lag, pass_count - part->pass);
      frame_count += part->frame_count;
    }
  }
  has_many_frames = frame_count >= MANY_FRAMES;
  return is_complete;
}
