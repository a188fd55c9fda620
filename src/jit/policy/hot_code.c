/* Samples running threads by handshake. Sampling slows down while it finds nothing, and then ends,
 * so a program that has settled or is idle pays nothing for it. */
#include "jit/policy/hot_code.h"

#include "base/options.h"
#include "base/os/os.h"
#include "base/stats.h"
#include "jit/deopt/deopt.h"
#include "runtime/execution.h"
#include "runtime/threads/thread_list.h"

STAT(sample_count, "optimizer", "samples of running code");

/* A shorter run would not repay a compilation in peak mode. */
#define FIRST_SAMPLE_NS (700 * (int64_t)NS_PER_MS)
#define SHORTEST_PERIOD_NS (2 * (int64_t)NS_PER_MS)

/* The period doubles after so many samples in vain. A time when no thread runs counts as several.
 */
enum { PATIENCE = 256, IDLE_WEIGHT = 32, MAX_DOUBLINGS = 7 };
/* Code is hot once it is in this many samples, none further than MAX_GAP from the one before. */
enum { HOT_SAMPLES = 2, MAX_GAP = 1000 };
/* A thread mostly stops as it enters a method, so the time was as likely that of the caller. */
enum { CREDITED_FRAMES = 2 };

static int64_t first_due_ns, due_ns;
static uint32_t samples_taken, samples_in_vain;

static void schedule_next(void) {
  uint32_t doublings = samples_in_vain / PATIENCE;
  due_ns = doublings > MAX_DOUBLINGS
               ? NO_DEADLINE
               : MAX(first_due_ns, os_monotonic_ns() + (SHORTEST_PERIOD_NS << doublings));
}

void hot_code_restart(void) {
  /* These runs are meant to repeat, which samples do not. */
  if (options.count || options.takes_turns || options_tier_is("eager")) return;
  if (!first_due_ns) first_due_ns = os_monotonic_ns() + FIRST_SAMPLE_NS;
  samples_in_vain = 0;
  schedule_next();
}

int64_t hot_code_deadline_ns(void) { return first_due_ns ? due_ns : NO_DEADLINE; }

static bool runs_java(const Thread *thread) {
  return thread->state == THREAD_RUNNING && !thread->service_name;
}

/* The running threads take turns. NULL if there is none. */
static Thread *choose_thread(Thread *thread) {
  Thread *chosen = NULL;
  uint32_t count = 0;
  thread_lock(thread, &thread_list_lock);
  for (Thread *other = NULL; (other = thread_next(other));) count += runs_java(other);
  uint32_t skipped = count ? samples_taken % count : 0;
  for (Thread *other = NULL; !chosen && (other = thread_next(other));) {
    if (runs_java(other) && skipped-- == 0) chosen = other;
  }
  mutex_unlock(&thread_list_lock);
  return chosen;
}

static bool credit(Optimized *optimized) {
  if (!optimized || !optimized->needs_peak) return false;
  if (samples_taken - optimized->last_sample > MAX_GAP) optimized->sample_count = 0;
  optimized->last_sample = samples_taken;
  return ++optimized->sample_count >= HOT_SAMPLES;
}

/* Returns the code that would run in the frame if it were entered now. A loop that has peak code by
 * now moves there by way of the baseline, as it may never end. */
static Optimized *catch_up(const JavaFrame *frame) {
  if (frame->code->kind != CODE_OPTIMIZED) return NULL;
  const Optimized *running = optimized_of(frame->code);
  Optimized *present = optimized_find(running->method, running->osr_bci);
  if (present && present->mode > running->mode && running->osr_bci != NO_OSR)
    deoptimize_later(frame);
  return present;
}

static void credit_frames(Thread *target, void *context) {
  const Optimized **hot = context;
  const char *last_fp = NULL;
  uint32_t count = 0;
  JavaFrame frame;
  for (bool more = frames_first(target, &frame); more; more = frames_next(&frame)) {
    if (frame.fp == last_fp) continue; /* an inlined activation */
    last_fp = frame.fp;
    Optimized *optimized = catch_up(&frame);
    if (credit(optimized)) {
      optimized->needs_peak = false; /* it is tried only once */
      *hot = optimized;
    }
    if (*hot || ++count == CREDITED_FRAMES) return;
  }
}

const Optimized *hot_code_sample(Thread *thread) {
  const Optimized *hot = NULL;
  Thread *target = choose_thread(thread);
  samples_taken++;
  if (target) thread_handshake(thread, target, credit_frames, (void *)&hot);
  stat_add(&sample_count, target != NULL);
  samples_in_vain += target ? 1 : IDLE_WEIGHT;
  schedule_next();
  return hot;
}
