/* Installs and frees optimized code, and traces its constants. Retired code gets no new calls, but
 * its frames go on. Invalid code has a broken assumption, so its frames are deoptimized too. */
#include "jit/deopt/optimized.h"

#include "base/options.h"
#include "base/stats.h"
#include "jit/deopt/deopt.h"
#include "jit/deopt/records.h"
#include "jit/profile/history.h"
#include "runtime/class_events.h"
#include "runtime/threads/thread_list.h"

STAT(installed_bytes, "optimizer", "bytes of instructions");
STAT(invalidations, "optimizer", "code invalidated");
STAT(freed_count, "optimizer", "code freed");

/* Guards the variables below, each method's list of code, and the table of assumptions. */
static Mutex lock = MUTEX(OPTIMIZED_CODE);
/* A minor collection has work only for code that is retired, holds young objects or has a keeper.
 * That is little of it, so the rest is in a list of its own. */
enum { WATCHED, SETTLED, LIST_COUNT };
static Optimized *lists[LIST_COUNT];
static uint32_t collection_count, epoch;

Optimized *optimized_of(const Code *code) { return record_table(code)->owner; }

/* The current one may be freed, or moved to the head of a list. */
#define FOR_EACH_IN(optimized, list)                                                           \
  for (Optimized *optimized = lists[list], *next; optimized && (next = optimized->next, true); \
       optimized = next)

static void unlist(Optimized *optimized) {
  *optimized->link = optimized->next;
  if (optimized->next) optimized->next->link = optimized->link;
}

static void move_to(Optimized *optimized, uint32_t list) {
  if (optimized->link) unlist(optimized);
  optimized->link = &lists[list];
  optimized->next = lists[list];
  if (optimized->next) optimized->next->link = &optimized->next;
  lists[list] = optimized;
}

/* ---- Retiring ---- */

static bool retire(Optimized *optimized) {
  if (optimized->is_retired) return false;
  optimized->is_retired = true;
  move_to(optimized, WATCHED);
  optimized->last_seen = collection_count; /* the last collection that found it in use */
  MethodState *state = method_state(optimized->method);
  Optimized **link = &state->optimized;
  while (*link != optimized) link = &(*link)->next_of_method;
  STORE_RELEASE(link, optimized->next_of_method);
  if (optimized->method->entry == optimized->code->instructions) {
    STORE_RELEASE(&optimized->method->entry, state->baseline
                                                 ? (const void *)state->baseline->instructions
                                                 : execution_first_entry);
  }
  return true;
}

bool optimized_retire(Optimized *optimized) {
  mutex_lock(&lock);
  bool was_in_use = retire(optimized);
  mutex_unlock(&lock);
  return was_in_use;
}

Optimized *optimized_find(const Method *method, int32_t osr_bci) {
  const MethodState *state = method_state(method);
  Optimized *optimized = state ? LOAD_ACQUIRE(&state->optimized) : NULL;
  while (optimized && optimized->osr_bci != osr_bci)
    optimized = LOAD_ACQUIRE(&optimized->next_of_method);
  return optimized;
}

static void invalidate(Optimized *optimized) {
  if (!optimized->is_invalid) stat_add(&invalidations, 1);
  STORE_RELAXED(&optimized->is_invalid, true);
  if (retire(optimized)) history_note_setback(optimized->method, optimized->osr_bci, "invalidated");
}

uint32_t optimized_invalidation_count;

static void deoptimize_invalid_frames(UNUSED void *context) {
  optimized_invalidation_count++;
  for (Thread *thread = NULL; (thread = thread_next(thread));) {
    JavaFrame frame;
    for (bool more = frames_first(thread, &frame); more; more = frames_next(&frame)) {
      if (frame.code->kind == CODE_OPTIMIZED && optimized_of(frame.code)->is_invalid)
        deoptimize_later(&frame);
    }
  }
}

void optimized_check_new_class(Thread *thread, Class *class) {
  mutex_lock(&lock);
  bool has_code = lists[WATCHED] || lists[SETTLED];
  bool has_broken = (has_code || options.count) && assumptions_check_new_class(class, invalidate);
  mutex_unlock(&lock);
  if (has_broken) thread_stop_world(thread, deoptimize_invalid_frames, NULL);
}

void execution_call_site_changed(Thread *thread, Object *call_site) {
  mutex_lock(&lock);
  bool has_broken = assumptions_check_call_site(call_site, invalidate);
  mutex_unlock(&lock);
  if (has_broken) thread_stop_world(thread, deoptimize_invalid_frames, NULL);
}

uint32_t optimized_epoch(void) { return epoch; }

void optimized_invalidate_users(bool (*is_affected)(const Method *method, void *context),
                                void *context) {
  mutex_lock(&lock);
  epoch++;
  for (uint32_t list = 0; list < LIST_COUNT; list++) {
    FOR_EACH_IN(optimized, list) {
      bool is_user = !is_affected;
      for (uint32_t i = 0; !is_user && i < optimized->source_count; i++)
        is_user = is_affected(optimized->sources[i], context);
      if (is_user) invalidate(optimized);
    }
  }
  mutex_unlock(&lock);
  deoptimize_invalid_frames(NULL);
}

/* ---- Installing ---- */

static void discard(Optimized *optimized) {
  if (optimized->code) code_free(optimized->code);
  for (uint32_t i = 0; i < optimized->handle_count; i++) handle_delete(optimized->handles[i]);
  free(optimized->handles);
  free(optimized->assumptions);
  free(optimized->sources);
  free(optimized);
}

static bool install(Optimized *optimized) {
  if (optimized->epoch != epoch) return false;
  for (uint32_t i = 0; i < optimized->assumption_count; i++) {
    if (!assumption_holds(&optimized->assumptions[i])) return false;
  }
  for (uint32_t i = 0; i < optimized->assumption_count; i++)
    assumption_register(&optimized->assumptions[i]);
  Optimized *replaced = optimized_find(optimized->method, optimized->osr_bci);
  MethodState *state = method_state(optimized->method);
  move_to(optimized, WATCHED);
  optimized->next_of_method = state->optimized;
  STORE_RELEASE(&state->optimized, optimized);
  if (optimized->osr_bci == NO_OSR && !optimized->method->is_obsolete) /* whose entry forwards */
    STORE_RELEASE(&optimized->method->entry, (const void *)optimized->code->instructions);
  if (replaced) retire(replaced);
  stat_add(&installed_bytes, optimized->code->instruction_bytes);
  if (agents_want(AGENT_EVENT_COMPILED_METHOD_LOAD)) agents_note_code_loaded(optimized->code);
  return true;
}

bool optimized_install(Optimized *optimized) {
  mutex_lock(&lock);
  bool is_installed = optimized->code && deopt_reserve_room(optimized->code) && install(optimized);
  mutex_unlock(&lock);
  if (!is_installed) discard(optimized);
  return is_installed;
}

/* ---- Collections ---- */

/* Keeps the object of a weak handle alive, and returns whether it is still young. */
static bool keep(Collection *collection, Handle handle) {
  Object *object = *handle;
  collection_trace(collection, &object);
  return object && collection_is_young(collection, object);
}

static bool keep_all(Collection *collection, const Optimized *optimized) {
  bool holds_young = false;
  for (uint32_t i = 0; i < optimized->handle_count; i++)
    holds_young |= keep(collection, optimized->handles[i]);
  return holds_young;
}

void optimized_trace(const Code *code, Collection *collection) {
  Optimized *optimized = optimized_of(code);
  if (optimized->last_seen > collection_count) return; /* another of its frames was traced */
  optimized->last_seen = collection_count + 1;
  if (!collection_is_full(collection)) return;
  keep_all(collection, optimized);
  Object *keeper = optimized->keeper; /* the frame may be about to be frozen */
  collection_trace(collection, &keeper);
}

/* The keeper holds the code's objects, so that none of them dies before it does. */
Object *optimized_keeper(Thread *thread, Optimized *optimized) {
  Object *present = optimized->keeper;
  if (present) return present;
  const Class *class = known_class_now(KNOWN_Object)->array_class;
  Object *keeper =
      heap_new_array(&thread->allocator, &class->shape, (int32_t)optimized->handle_count);
  if (!keeper) return NULL;
  for (uint32_t i = 0; i < optimized->handle_count; i++)
    array_set(keeper, (int32_t)i, *optimized->handles[i]);
  mutex_lock(&lock);
  move_to(optimized, WATCHED);
  mutex_unlock(&lock);
  return atomic_compare_exchange_strong(&optimized->keeper, &present, keeper) ? keeper : present;
}

static void free_code(Optimized *optimized) {
  unlist(optimized);
  for (uint32_t i = 0; i < optimized->assumption_count; i++)
    assumption_unregister(&optimized->assumptions[i]);
  discard(optimized);
  stat_add(&freed_count, 1);
}

/* All frames have been traced by now, or at most `lag` collections ago. Code gets one collection's
 * grace, in which a thread that has just chosen it for a loop can enter it. */
void optimized_trace_roots(Collection *collection, uint32_t lag) {
  collection_count++;
  FOR_EACH_IN(optimized, WATCHED) {
    if (optimized->is_retired && !optimized->keeper &&
        optimized->last_seen + 1 + lag < collection_count) {
      free_code(optimized);
      continue;
    }
    if (optimized->keeper && !collection_is_full(collection))
      collection_trace(collection, (Object **)&optimized->keeper);
    if (optimized->holds_young && !collection_is_full(collection))
      optimized->holds_young = keep_all(collection, optimized);
    if (!optimized->is_retired && !optimized->keeper && !optimized->holds_young)
      move_to(optimized, SETTLED);
  }
}

static bool has_lost_something(const Optimized *optimized) {
  for (uint32_t i = 0; i < optimized->handle_count; i++) {
    if (!*optimized->handles[i]) return true;
  }
  return false;
}

void optimized_sweep(Collection *collection) {
  for (uint32_t list = 0; list < LIST_COUNT; list++) {
    FOR_EACH_IN(optimized, list) {
      if (optimized->keeper) optimized->keeper = collection_survivor(collection, optimized->keeper);
      if (!has_lost_something(optimized)) continue;
      invalidate(optimized);
      free_code(optimized);
    }
  }
}
