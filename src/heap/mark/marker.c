/* The marker's shared lists of work, and the beginning and end of a marking. */
#include "heap/mark/marker.h"

#include "base/os/os.h"
#include "heap/mark/scanner.h"
#include "heap/scan.h"
#include "heap/space/rescans.h"
#include "heap/space/start_bits.h"
#include "heap/trace/candidates.h"
#include "heap/trace/references.h"

enum {
  /* What a step takes from each list. */
  STEP_TASKS = 256,
  STEP_REFERENCES = 1024,
  STEP_BLOCKS = 32,
  MIN_SIFTED_REFERENCES = 4096,
  PREFETCH_DISTANCE = 8,
};

static struct {
  Mutex lock;
  CollectionPlan plan;
  uint32_t number; /* of this marking, from 1 */
  TaskStack tasks;
  /* References whose referents had no mark. Most get one later, so the list is sifted whenever it
   * has grown, and the last pause is left with those that it really has to clear. */
  TaskStack discovered, unsifted;
  size_t discovered_since_sifting;
  Scanner *spare_scanners;
  int busy_count; /* steps under way */
  _Atomic size_t marked_bytes, work_bytes;
} marker;

size_t marker_marked_bytes(void) { return marker.marked_bytes; }
size_t marker_work_bytes(void) { return marker.work_bytes; }

/* ---- Steps ---- */

static bool is_sifting_due(void) {
  return marker.discovered_since_sifting >
         MAX(tasks_count(&marker.discovered) / 4, (size_t)MIN_SIFTED_REFERENCES);
}

static bool has_tasks(void) {
  return tasks_count(&marker.tasks) > 0 || tasks_count(&marker.unsifted) > 0 ||
         !rescans_are_empty();
}

bool marker_is_dry(void) {
  mutex_lock(&marker.lock);
  bool is_dry = !has_tasks() && marker.busy_count == 0 && !is_sifting_due();
  mutex_unlock(&marker.lock);
  return is_dry;
}

static void begin_sifting(void) {
  TaskStack empty = marker.unsifted;
  marker.unsifted = marker.discovered;
  marker.discovered = empty;
  marker.discovered_since_sifting = 0;
}

/* Rescans come last, so that a card that is dirtied again and again is scanned as seldom as can be.
 * Returns whether the tasks are References to sift. */
static bool take_tasks(TaskStack *tasks) {
  if (tasks_count(&marker.tasks) > 0) {
    tasks_move(tasks, &marker.tasks, MIN((tasks_count(&marker.tasks) + 1) / 2, (size_t)STEP_TASKS));
    return false;
  }
  if (tasks_count(&marker.unsifted) > 0) {
    tasks_move(tasks, &marker.unsifted, STEP_REFERENCES);
    return true;
  }
  for (Block *block; tasks_count(tasks) < STEP_BLOCKS && (block = rescans_next_block());)
    tasks_push(tasks, (uintptr_t)block_memory(block) | MARK_RESCAN);
  return false;
}

static Scanner *take_scanner(void) {
  Scanner *scanner = marker.spare_scanners ?: checked_calloc(1, sizeof(Scanner));
  marker.spare_scanners = scanner->next;
  marker.busy_count++;
  scanner->plan = &marker.plan;
  return scanner;
}

static void return_scanner(Scanner *scanner, bool has_sifted) {
  if (!has_sifted) marker.discovered_since_sifting += tasks_count(&scanner->discovered);
  tasks_move(&marker.tasks, &scanner->tasks, SIZE_MAX);
  tasks_move(&marker.discovered, &scanner->discovered, SIZE_MAX);
  marker.marked_bytes += scanner->marked_bytes;
  marker.work_bytes += scanner->marked_bytes + scanner->rescanned_bytes;
  scanner->marked_bytes = scanner->rescanned_bytes = 0;
  scanner->next = marker.spare_scanners;
  marker.spare_scanners = scanner;
  marker.busy_count--;
}

static bool step(bool may_sift) {
  if (candidates_choose_more()) return true;
  mutex_lock(&marker.lock);
  bool is_idle = tasks_count(&marker.tasks) + tasks_count(&marker.unsifted) == 0;
  if (may_sift && is_idle && marker.busy_count == 0 && is_sifting_due()) begin_sifting();
  Scanner *scanner = has_tasks() ? take_scanner() : NULL;
  bool sifts = scanner && take_tasks(&scanner->tasks);
  mutex_unlock(&marker.lock);
  if (!scanner) return false;

  scanner_run(scanner);
  candidates_remember(&scanner->remembered);

  mutex_lock(&marker.lock);
  return_scanner(scanner, sifts);
  mutex_unlock(&marker.lock);
  return true;
}

bool marker_step(void) { return step(true); }

/* ---- In pauses ---- */

static void shade(Object *object, UNUSED void *context) {
  if (state_of(object) >= STATE_OLD && !marks_test(object))
    tasks_push(&marker.tasks, (uintptr_t)object | MARK_OBJECT);
}

/* False if the host had no time for all. */
static bool shade_roots(uint32_t marking, int64_t deadline_ns) {
  Collection observer = {
      .plan = marker.plan, .observe = shade, .marking = marking, .deadline_ns = deadline_ns};
  host_pin_roots(&observer);
  return host_trace_roots(&observer);
}

void marker_begin(const CollectionPlan *plan) {
  marker.plan = *plan;
  marker.marked_bytes = marker.work_bytes = marker.discovered_since_sifting = 0;
  marker.number++;
  space.is_marking = true;
  shade_roots(0, 0);
}

static bool drain(int64_t deadline_ns) {
  while (step(false))
    if (has_tasks() && os_monotonic_ns() > deadline_ns) return false;
  return true;
}

/* A Reference may be listed twice, and the program may have cleared it since. */
static bool has_dead_referent(Object *reference) {
  const Object *referent = ref_load(referent_slot(reference));
  return referent && !marks_test(referent);
}

/* Judges the discovered References, but for phantom ones unless `is_last_round`. The referents of
 * final ones only become tasks here, so all of a round are judged by the same marks. */
static void judge_references(bool is_last_round) {
  PendingList pending = {0};
  Task *kept = marker.discovered.base;
  for (const Task *entry = kept; entry < marker.discovered.top; entry++) {
    if (marker.discovered.top - entry > PREFETCH_DISTANCE)
      prefetch_to_write((const void *)entry[PREFETCH_DISTANCE]);
    Object *reference = task_address(*entry);
    if (!has_dead_referent(reference)) continue;
    ShapeKind kind = object_shape(reference)->kind;
    if (kind == SHAPE_PHANTOM_REFERENCE && !is_last_round) {
      *kept++ = *entry;
    } else if (kind != SHAPE_FINAL_REFERENCE) {
      reference_clear(&pending, reference);
    } else if (!object_get(reference, reference_layout.next)) {
      shade(ref_load(referent_slot(reference)), NULL);
      reference_hand_to_finalizer(&pending, reference);
    }
  }
  marker.discovered.top = kept;
  if (pending.first) host_add_pending_references(pending.first, pending.last);
}

static void empty_list(TaskStack *list) {
  list->top = list->base;
  tasks_shrink(list);
}

static void stop(void) {
  space.is_marking = false;
  empty_list(&marker.tasks);
  empty_list(&marker.discovered);
  empty_list(&marker.unsifted);
}

/* What finalizers will need is marked like anything else, so it may take several pauses. It may
 * hold further References, hence the rounds. */
bool marker_try_to_end(int64_t deadline_ns) {
  if (!shade_roots(marker.number, deadline_ns)) return false;
  do {
    if (!drain(deadline_ns)) return false;
    judge_references(false);
  } while (has_tasks());
  judge_references(true);
  stop();
  host_sweep_weak(&(Collection){.plan = marker.plan, .marking = marker.number});
  return true;
}

void marker_abandon(void) {
  stop();
  while (rescans_next_block()) {
  }
  space_clear_marks(space.blocks, space.end);
  os_zero(space.notes, (size_t)(space.end - space.blocks) * sizeof(BlockNotes));
}
