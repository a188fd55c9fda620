/* Runs each stop-the-world pause as the pacer (the sizing policy) plans it, escalates to a more
 * costly kind of collection while too little room is left, and keeps the heap's statistics. */
#include "heap/policy/collector.h"

#include "base/log/log.h"
#include "base/memory/metaspace.h"
#include "base/options.h"
#include "base/os/os.h"
#include "base/stats.h"
#include "heap/policy/allocate.h"
#include "heap/policy/background.h"
#include "heap/policy/cycle.h"
#include "heap/space/verify.h"

#include <inttypes.h>

/* Under gc-stress, one collection in so many is full. Marking cycles need more time between. */
enum { STRESS_FULL_PERIOD = 16, MARK_STRESS_FULL_PERIOD = 256 };

/* A minor collection gives back no more than this, as that takes time too. */
#define MINOR_TRIM_BYTES (4 * MB)

/* A request for room, and the state of the heap after its latest collection. */
typedef struct Pause {
  CollectionCause cause;
  const char *explicit_cause; /* who asked, for CAUSE_EXPLICIT */
  size_t wanted_bytes;
  bool is_optional; /* skipped if another thread has collected since `epoch` */
  uint64_t epoch;
  bool has_collected;
  bool has_ended_marking;
  Block *window; /* the next block that `slide` will move */
  /* What the object needs: room within the heap's limit, blocks, and those in a row. */
  bool has_bytes, has_blocks, has_run;
  bool is_short_of_blocks; /* the blocks will run out long before the bytes */
  bool is_old_full;
  size_t occupied_bytes;
  CollectionOutcome outcome;
} Pause;

static const char *const CAUSE_NAMES[] = {
    [CAUSE_NURSERY_FULL] = "nursery full",
    [CAUSE_CYCLE_BEGIN] = "marking begins",
    [CAUSE_CYCLE_STEP] = "marking cycle",
    [CAUSE_STRESS] = "stress",
    [CAUSE_FULL_STRESS] = "stress",
    [CAUSE_OLD_GROWTH] = "old generation grew",
    [CAUSE_METADATA_GROWTH] = "metadata grew",
    [CAUSE_METADATA_EXHAUSTION] = "metadata exhausted",
    [CAUSE_IDLE] = "idle",
    [CAUSE_FRAGMENTATION] = "fragmentation",
    [CAUSE_COMPACTION] = "compaction",
    [CAUSE_SLIDING] = "compaction",
    [CAUSE_EXHAUSTION] = "heap exhausted",
    [CAUSE_SNAPSHOT] = "snapshot",
};

/* These change only while the world is stopped, and under the space's lock. */
static HeapUsage totals;
static size_t held_bytes; /* after the last collection */
static _Atomic uint64_t epoch_count;
static CollectionListener *listeners[4];
static uint32_t listener_count;

STAT(minor_collections, "heap", "minor collections");
STAT(full_collections, "heap", "full collections");
STAT(marking_cycles, "heap", "marking cycles");
STAT(minor_us, "heap", "microseconds in minor collections");
STAT(full_us, "heap", "microseconds in full collections");
STAT(longest_pause_us, "heap", "microseconds in the longest pause");
STAT(aged_kb, "heap", "KB copied within the nursery");
STAT(promoted_kb, "heap", "KB copied into old blocks");
STAT(peak_resident_kb, "heap", "KB resident at most, at a collection");

void heap_init(HeapSettings settings) {
  pacer_init(settings);
  space_init();
  log_info(LOG_GC, "Using Tally");
  log_info(LOG_GC_INIT, "Heap Initial Capacity: %zuM", pacer.settings.initial_bytes / MB);
  log_info(LOG_GC_INIT, "Heap Max Capacity: %zuM", pacer.settings.max_bytes / MB);
}

/* A snapshot's objects count as survivors, or the heap would seem to shrink when collected. */
void collector_start_from_image(void) {
  for (const Block *block = space.blocks; block < space.end; block += MAX(block->span, 1U))
    if (block->generation != GENERATION_FREE) held_bytes += block_used_bytes(block);
  pacer_init(pacer.settings);
}

uint64_t collector_epoch(void) { return epoch_count; }

HeapUsage heap_usage(void) {
  mutex_lock(&space.lock);
  HeapUsage usage = totals;
  usage.max_bytes = pacer.settings.max_bytes;
  usage.held_bytes = MIN(held_bytes, usage.max_bytes);
  usage.used_bytes = MIN(held_bytes + allocation_bytes_this_cycle(), usage.max_bytes);
  size_t promised_bytes = MAX(pacer.settings.initial_bytes, held_bytes + pacer.nursery_bytes);
  usage.committed_bytes =
      MIN(MAX(space.resident_count * BLOCK_BYTES, promised_bytes), usage.max_bytes);
  usage.nursery_bytes = pacer.nursery_bytes;
  usage.old_limit_bytes = pacer.old_limit_bytes;
  usage.survivor_bytes = MIN(usage.survivor_bytes, usage.held_bytes);
  usage.peak_old_bytes = MAX(usage.peak_old_bytes, usage.held_bytes - usage.survivor_bytes);
  usage.peak_survivor_bytes = MAX(usage.peak_survivor_bytes, usage.survivor_bytes);
  usage.peak_eden_bytes = MAX(usage.peak_eden_bytes, usage.used_bytes - usage.held_bytes);
  mutex_unlock(&space.lock);
  return usage;
}

void heap_give_back_spare(void) {
  mutex_lock(&space.lock);
  space_trim(pacer.settings.initial_bytes, SIZE_MAX);
  mutex_unlock(&space.lock);
}

void heap_reset_peak(HeapPart part) {
  mutex_lock(&space.lock);
  if (part == HEAP_EDEN) totals.peak_eden_bytes = 0;
  if (part == HEAP_SURVIVORS) totals.peak_survivor_bytes = 0;
  if (part == HEAP_OLD) totals.peak_old_bytes = 0;
  mutex_unlock(&space.lock);
}

void heap_add_collection_listener(CollectionListener *listener) {
  mutex_lock(&space.lock);
  ASSERT(listener_count < COUNT_OF(listeners), "%u listeners", listener_count);
  listeners[listener_count] = listener;
  STORE_RELEASE(&listener_count, listener_count + 1);
  mutex_unlock(&space.lock);
}

static const char *cause_name(const Pause *pause) {
  return pause->cause == CAUSE_EXPLICIT ? pause->explicit_cause : CAUSE_NAMES[pause->cause];
}

static const CollectionRecord *record(const Pause *pause, const CollectionPlan *plan,
                                      size_t eden_bytes, int64_t start_ns, int64_t end_ns) {
  const CollectionOutcome *outcome = &pause->outcome;
  bool is_full = plan->is_full || pause->has_ended_marking;
  CollectionRecord *last = is_full ? &totals.last_full : &totals.last_minor;
  *last = (CollectionRecord){epoch_count,
                             last->number + 1,
                             is_full,
                             start_ns,
                             end_ns,
                             eden_bytes,
                             held_bytes,
                             outcome->live_bytes,
                             totals.survivor_bytes,
                             MIN(outcome->aged_bytes, outcome->live_bytes),
                             cause_name(pause)};
  totals.peak_eden_bytes = MAX(totals.peak_eden_bytes, eden_bytes);
  totals.peak_survivor_bytes = MAX(totals.peak_survivor_bytes, totals.survivor_bytes);
  totals.peak_old_bytes = MAX(totals.peak_old_bytes, held_bytes - totals.survivor_bytes);
  totals.survivor_bytes = last->survivor_after_bytes;
  int64_t pause_ns = end_ns - start_ns;
  held_bytes = outcome->live_bytes;
  *(is_full ? &totals.full_count : &totals.minor_count) += 1;
  *(is_full ? &totals.full_ns : &totals.minor_ns) += pause_ns;
  totals.longest_pause_ns = MAX(totals.longest_pause_ns, pause_ns);
  epoch_count++;

  stat_add(plan->is_full ? &full_collections : &minor_collections, 1);
  stat_add(&marking_cycles, pause->has_ended_marking);
  stat_add(plan->is_full ? &full_us : &minor_us, (uint64_t)pause_ns / 1000);
  stat_add(&aged_kb, outcome->aged_bytes / KB);
  stat_add(&promoted_kb, outcome->promoted_bytes / KB);
  longest_pause_us.value = (uint64_t)totals.longest_pause_ns / 1000;
  peak_resident_kb.value = MAX(peak_resident_kb.value, space.resident_count * BLOCK_BYTES / KB);
  return last;
}

/* The lines have the stock JVM's forms, which tools parse. */
static void log_pause(const CollectionRecord *it, const char *kind, size_t metadata_before_bytes,
                      int64_t cpu_ns) {
  log_info(LOG_GC_HEAP, "GC(%" PRIu64 ") Eden: %zuK->0K(%zuK)", it->id, it->eden_bytes / KB,
           pacer.nursery_bytes / KB);
  log_info(LOG_GC_HEAP, "GC(%" PRIu64 ") Survivor: %zuK->%zuK", it->id,
           it->survivor_before_bytes / KB, it->survivor_after_bytes / KB);
  log_info(LOG_GC_HEAP, "GC(%" PRIu64 ") Old: %zuK->%zuK(%zuK)", it->id,
           (it->held_before_bytes - it->survivor_before_bytes) / KB,
           (it->held_after_bytes - it->survivor_after_bytes) / KB, pacer.old_limit_bytes / KB);
  log_info(LOG_GC_METASPACE, "GC(%" PRIu64 ") Metaspace: %zuK->%zuK(%zuK)", it->id,
           metadata_before_bytes / KB, metaspace_used_bytes() / KB,
           metaspace_committed_bytes() / KB);
  /* Whole numbers, as printf would write a fraction in the program's locale. */
  int64_t pause_us = (it->end_ns - it->start_ns) / 1000, cpu_ms = cpu_ns / NS_PER_MS;
  log_info(LOG_GC, "GC(%" PRIu64 ") Pause %s (%s) %zuM->%zuM(%zuM) %" PRId64 ".%03dms", it->id,
           kind, it->cause, (it->held_before_bytes + it->eden_bytes) / MB,
           it->held_after_bytes / MB, space.resident_count * BLOCK_BYTES / MB, pause_us / 1000,
           (int)(pause_us % 1000));
  log_info(LOG_GC_CPU, "GC(%" PRIu64 ") Busy=%" PRId64 "ms Real=%" PRId64 "ms", it->id, cpu_ms,
           pause_us / 1000);
}

static void give_memory_back(const Pause *pause, const CollectionPlan *plan) {
  size_t resident_bytes = pacer_resident_bytes();
  /* A program that asks for a collection is likely to be at rest. */
  if (pause->cause == CAUSE_EXPLICIT || pause->cause == CAUSE_FRAGMENTATION)
    resident_bytes =
        MAX(space_occupied_bytes() + pacer.nursery_bytes, pacer.settings.initial_bytes);
  resident_bytes = MIN(resident_bytes + pause->wanted_bytes, pacer.block_limit_bytes);
  /* Small swings would only turn into page faults. */
  size_t tolerated_bytes =
      MIN(resident_bytes + resident_bytes / 4, pacer.block_limit_bytes / 16 * 17);
  if (space.resident_count * BLOCK_BYTES > tolerated_bytes)
    space_trim(resident_bytes, plan->is_full ? SIZE_MAX : MINOR_TRIM_BYTES);
}

/* With less than this free, a program would do little but collect. The stock JVM cannot use its
 * last few MB either. */
static size_t least_room_bytes(void) {
  size_t max_bytes = pacer.settings.max_bytes;
  return MIN(max_bytes / 64, MB + max_bytes / 1024);
}

static bool has_room(const Pause *pause) {
  return pause->has_bytes && pause->has_blocks && pause->has_run;
}

/* An object too large for the nursery is as good as old. */
static size_t oversize_bytes(const Pause *pause) {
  return pause->wanted_bytes > pacer.nursery_bytes ? pause->wanted_bytes : 0;
}

static void assess_room(Pause *pause) {
  size_t needed_bytes = MAX(pause->wanted_bytes, least_room_bytes()) + BLOCK_BYTES;
  size_t block_room_bytes = pacer_block_room_bytes();
  pause->occupied_bytes = space_occupied_bytes();
  pause->has_bytes = needed_bytes <= pacer.free_bytes;
  pause->has_blocks = needed_bytes <= block_room_bytes;
  pause->has_run = pause->has_bytes && space_has_run(MAX(pause->wanted_bytes, (size_t)BLOCK_BYTES));
  pause->is_short_of_blocks =
      block_room_bytes < MIN(pacer.free_bytes, pacer.settings.max_bytes / 4) / 2;
  pause->is_old_full =
      !cycle_is_running() && space_old_bytes() + oversize_bytes(pause) > pacer.old_limit_bytes;
}

/* Chooses the next blocks for `slide`: as many as there is room to copy, less some room for the
 * ends of packed runs. */
static void plan_window(Pause *pause, CollectionPlan *plan) {
  size_t limit_bytes = MIN(plan->occupied_limit_bytes, space.capacity * BLOCK_BYTES);
  if (!space_commit(limit_bytes / BLOCK_BYTES))
    limit_bytes = MIN(limit_bytes, (size_t)(space.end - space.blocks) * BLOCK_BYTES);
  size_t room_bytes = limit_bytes - MIN(space_occupied_bytes(), limit_bytes);
  size_t left = (size_t)(space.end - pause->window);
  plan->window = pause->window;
  /* With next to no room, the passes would be many and gain nothing. */
  if (room_bytes < least_room_bytes()) {
    plan->window_end = plan->window;
    pause->window = space.end;
  } else {
    plan->window_end = pause->window += MIN(blocks_for(room_bytes / 4 * 3), left);
  }
}

static void advance_cycle(Pause *pause, int64_t start_ns) {
  if (cycle_is_running()) pause->has_ended_marking = cycle_advance(start_ns);
  if (pause->has_ended_marking) {
    pause->outcome.live_bytes = space.old_used_bytes;
  } else if (!cycle_is_running() && cycle_is_preferred() &&
             (pause->cause == CAUSE_CYCLE_BEGIN || options.mark_stress ||
              pacer_marking_is_due(oversize_bytes(pause)))) {
    cycle_begin();
  }
}

static void run_collection(Pause *pause, const CollectionPlan *plan, size_t eden_bytes) {
  int64_t start_ns = os_thread_cpu_ns();
  if (pause->cause == CAUSE_FULL_STRESS) heap_verify();
  pause->outcome = collection_run(*plan);
  if (pause->cause == CAUSE_FULL_STRESS) heap_verify();
  mutex_lock(&space.lock);
  pacer_update(plan, &pause->outcome, eden_bytes, os_thread_cpu_ns() - start_ns);
  mutex_unlock(&space.lock);
}

static void collect_stopped(void *context) {
  Pause *pause = context;
  if (pause->is_optional && pause->epoch != epoch_count) return;
  int64_t start_ns = os_monotonic_ns(), start_cpu_ns = os_thread_cpu_ns();
  CollectionPlan plan = pacer_plan(pause->cause, start_ns);
  if (pause->cause == CAUSE_SLIDING) plan_window(pause, &plan);
  const char *kind = plan.is_full ? "Full" : "Young";
  log_info(LOG_GC_START, "GC(%" PRIu64 ") Pause %s (%s)", epoch_count, kind, cause_name(pause));
  size_t metadata_bytes = metaspace_used_bytes();
  size_t eden_bytes = allocation_bytes_this_cycle();
  bool may_end_marking = cycle_amend_plan(&plan, eden_bytes);
  mutex_lock(&space.lock);
  allocation_end_cycle(plan.is_full || may_end_marking);
  mutex_unlock(&space.lock);

  run_collection(pause, &plan, eden_bytes);
  if (!plan.is_full || options.mark_stress) advance_cycle(pause, start_ns);

  mutex_lock(&space.lock);
  give_memory_back(pause, &plan);
  assess_room(pause);
  const CollectionRecord *last = record(pause, &plan, eden_bytes, start_ns, os_monotonic_ns());
  mutex_unlock(&space.lock);
  pause->has_collected = true;
  pause->epoch = epoch_count;
  background_note_pause(last, pause->cause);
  log_pause(last, pause->has_ended_marking ? "Remark" : kind, metadata_bytes,
            os_thread_cpu_ns() - start_cpu_ns);
  for (uint32_t i = 0; i < LOAD_ACQUIRE(&listener_count); i++) listeners[i](last);
}

/* False if the pause was optional, and another thread's came first. */
static bool collect(Pause *pause, CollectionCause cause) {
  pause->cause = cause;
  pause->has_collected = pause->has_ended_marking = false;
  host_stop_world(collect_stopped, pause);
  background_wake();
  return pause->has_collected;
}

/* Follows a full collection, which has learnt how full each block is. Each pass goes as far as the
 * room for copies lets it, and they go on for as long as that gains anything. */
static bool compact(Pause *pause) {
  while (pause->has_bytes && (!pause->has_blocks || pause->is_short_of_blocks)) {
    size_t before_bytes = pause->occupied_bytes;
    collect(pause, CAUSE_COMPACTION);
    if (pause->occupied_bytes + pacer.settings.max_bytes / 1024 >= before_bytes) break;
  }
  return has_room(pause);
}

/* Moves everything down, a window at a time, each into the room that the ones before have left.
 * That joins the free blocks, for a large object or for packing. It is needed only if the heap's
 * range has little to spare, as under `ulimit -v`. */
static bool slide(Pause *pause) {
  for (pause->window = space.blocks;
       pause->has_bytes && !has_room(pause) && pause->window < space.end;)
    collect(pause, CAUSE_SLIDING);
  return has_room(pause);
}

/* A cycle that is under way may make the room, and then no long pause is needed. */
static bool await_cycle(Pause *pause) {
  background_finish_cycle();
  pause->is_optional = false;
  collect(pause, CAUSE_CYCLE_STEP);
  pause->is_optional = true;
  return has_room(pause);
}

bool collector_make_room(size_t size_bytes, uint64_t epoch) {
  Pause pause = {.wanted_bytes = size_bytes, .is_optional = true, .epoch = epoch};
  if (!collect(&pause, CAUSE_NURSERY_FULL)) return true;
  if (has_room(&pause) && !pause.is_old_full) return true;
  if (cycle_is_running() && await_cycle(&pause)) return true;
  if (!collect(&pause, CAUSE_OLD_GROWTH)) return true;
  pause.is_optional = false;
  if (compact(&pause)) return true;
  collect(&pause, CAUSE_EXHAUSTION); /* which clears all soft references */
  return compact(&pause) || slide(&pause);
}

void collector_collect_for(CollectionCause cause, uint64_t epoch) {
  collect(&(Pause){.is_optional = true, .epoch = epoch}, cause);
}

void collector_collect_old(CollectionCause cause) {
  uint64_t epoch = epoch_count;
  if (cycle_is_running()) return;
  collector_collect_for(cycle_is_preferred() ? CAUSE_CYCLE_BEGIN : cause, epoch);
}

void collector_stress(void) {
  static _Atomic uint64_t allocation_count;
  uint64_t count = ++allocation_count;
  if (count % options.gc_stress != 0) return;
  uint64_t period = options.mark_stress ? MARK_STRESS_FULL_PERIOD : STRESS_FULL_PERIOD;
  bool is_full = count / options.gc_stress % period == 0;
  cycle_step(); /* so that cycles end even if the background thread gets no processor */
  collect(&(Pause){0}, is_full ? CAUSE_FULL_STRESS : CAUSE_STRESS);
}

void heap_collect(void) { heap_collect_because("System.gc()"); }

void heap_collect_because(const char *cause) { collector_collect_tightly(CAUSE_EXPLICIT, cause); }

void collector_collect_tightly(CollectionCause cause, const char *explicit_cause) {
  Pause pause = {.explicit_cause = explicit_cause};
  collect(&pause, cause);
  /* Only now is it known which blocks have become sparse. */
  if (pause.outcome.sparse_waste_bytes > MAX(pause.outcome.live_bytes / 2, 4 * MB))
    collect(&pause, CAUSE_FRAGMENTATION);
}

void heap_collect_if_metadata_grew(void) {
  if (metaspace_used_bytes() > pacer.metadata_limit_bytes)
    collector_collect_old(CAUSE_METADATA_GROWTH);
  /* Loading classes may fill no nursery, and so owe the marker nothing. */
  if (metaspace_used_bytes() > pacer.metadata_limit_bytes / 2 * 3) background_finish_cycle();
}

void heap_collect_clearing_soft_references(void) {
  collect(&(Pause){0}, CAUSE_METADATA_EXHAUSTION);
}
