/* Remembers how each of a class's constants and invokedynamic sites resolved. An entry is 32 bits:
 * 0 for no outcome yet, the result if its address fits, or else an Outcome's address plus one. */
#include "runtime/classes/link/pool_cache.h"

#include "base/options.h"
#include "runtime/classes/link/guesses.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/exception.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

enum { IS_OUTCOME = 1 };

/* A failure is kept as classes and messages, as its stack trace would keep classes alive. */
enum { ERROR_CLASS, ERROR_MESSAGE, CAUSE_CLASS, CAUSE_MESSAGE, FAILURE_LENGTH };

typedef struct Outcome {
  const void *result;
  const Ref *failure;
} Outcome;

static bool is_site(PoolKey key) { return key.value > UINT16_MAX; } /* not a pool index */

static uint32_t read_entry(const Class *class, PoolKey key) {
  if (is_site(key)) return meta_ref(map_get(&class->links->call_sites, meta_address(key.value)));
  const uint32_t *entries = LOAD_ACQUIRE(&class->links->pool_cache);
  return entries ? LOAD_ACQUIRE(&entries[key.value]) : 0;
}

static const Outcome *outcome_of(uint32_t entry) {
  return entry & IS_OUTCOME ? meta_address(entry - IS_OUTCOME) : NULL;
}

static void *result_of(uint32_t entry) {
  const Outcome *outcome = outcome_of(entry);
  return UNLIKELY(outcome) ? (void *)outcome->result : meta_address(entry);
}

static uint32_t new_outcome(Class *class, Outcome outcome) {
  return meta_ref(meta_copy(&class->lifetime->data, &outcome, sizeof outcome)) + IS_OUTCOME;
}

static NOINLINE uint32_t *make_entries(Class *class) {
  ClassLinks *links = class->links;
  mutex_lock(&loading_lock);
  if (!links->pool_cache)
    STORE_RELEASE(&links->pool_cache,
                  META_NEW(&class->lifetime->cells, uint32_t, class->file->pool_count));
  mutex_unlock(&loading_lock);
  return links->pool_cache;
}

/* Returns the entry that won. */
static uint32_t write_entry(Class *class, PoolKey key, uint32_t entry) {
  uint32_t present = 0;
  if (is_site(key)) {
    mutex_lock(&loading_lock);
    present = read_entry(class, key);
    if (!present)
      map_put(&class->links->call_sites, &class->lifetime->cells, meta_address(key.value),
              meta_address(entry));
    mutex_unlock(&loading_lock);
  } else {
    uint32_t *entries = LOAD_ACQUIRE(&class->links->pool_cache);
    if (!entries) entries = make_entries(class);
    __atomic_compare_exchange_n(&entries[key.value], &present, entry, false, __ATOMIC_ACQ_REL,
                                __ATOMIC_ACQUIRE);
  }
  return present ? present : entry;
}

void *pool_cache_get(const Class *class, PoolKey key) { return result_of(read_entry(class, key)); }

void *pool_cache_record_now(Class *class, PoolKey key, const void *result) {
  if (!result) return NULL;
  bool fits = (uintptr_t)result <= UINT32_MAX && !((uintptr_t)result & IS_OUTCOME);
  uint32_t entry = fits ? meta_ref(result) : new_outcome(class, (Outcome){.result = result});
  return result_of(write_entry(class, key, entry));
}

/* ---- Failures ---- */

/* `at` is ERROR_CLASS or CAUSE_CLASS. */
static void record_throwable(Object *failure, int32_t at, const Object *throwable) {
  array_set(failure, at, object_class(throwable)->mirror);
  array_set(failure, at + 1, known_get(throwable, KNOWN_Throwable_detailMessage));
}

static void throw_recorded(Thread *thread, const Object *failure, int32_t at, Object *cause) {
  const Object *message = array_get(failure, at + 1);
  char *text = message ? string_to_text(message) : NULL;
  throw_with_cause(thread, mirror_class(array_get(failure, at)), text, cause);
  free(text);
}

bool pool_cache_rethrow(Thread *thread, Class *class, PoolKey key) {
  const Outcome *outcome = outcome_of(read_entry(class, key));
  if (LIKELY(!outcome || !outcome->failure)) return false;
  const Object *failure = ref_load(outcome->failure),
               *cause_class = array_get(failure, CAUSE_CLASS);
  if (cause_class) throw_recorded(thread, failure, CAUSE_CLASS, NULL);
  Object *cause = exception_take(thread);
  if (cause && object_class(cause)->mirror != cause_class) cause = NULL;
  throw_recorded(thread, failure, ERROR_CLASS, cause);
  return true;
}

/* What the stock JVM gives as the message of a repeated error that had none. May be NULL. */
static const Symbol *name_of_constant(const ClassFile *file, PoolKey key) {
  if (is_site(key)) return NULL;
  switch (pool_tag(file, key.value)) {
  case CONSTANT_Class:
  case CONSTANT_MethodType: return pool_utf8(file, pool_first(file, key.value));
  case CONSTANT_Dynamic: return pool_member_name(file, key.value);
  case CONSTANT_MethodHandle: return pool_member_name(file, pool_second(file, key.value));
  default: return NULL;
  }
}

/* Returns the entry, or 0 if there is no room for it. */
static uint32_t record_failure(Thread *thread, Class *class, PoolKey key, const Object *error) {
  Object *failure = array_new_of(thread, known_class_now(KNOWN_Object), FAILURE_LENGTH);
  const Ref *slot = failure ? class_add_constant(thread, class, failure) : NULL;
  if (!slot) return 0;
  record_throwable(failure, ERROR_CLASS, error);
  const Symbol *name = name_of_constant(class->file, key);
  if (name && !array_get(failure, ERROR_CLASS + 1)) {
    Object *message = string_from_symbol(thread, name);
    if (!message) return 0;
    array_set(failure, ERROR_CLASS + 1, message);
  }
  const Object *cause = known_get(error, KNOWN_Throwable_cause);
  if (cause && cause != error) record_throwable(failure, CAUSE_CLASS, cause);
  return new_outcome(class, (Outcome){.failure = slot});
}

static COLD void *record_pending_failure(Thread *thread, Class *class, PoolKey key) {
  if (!known_is_instance(thread->exception, KNOWN_LinkageError)) return NULL;
  guesses_note_failure(class, key); /* a snapshot's code may have assumed success */
  Object *error = exception_take(thread);
  uint32_t entry = record_failure(thread, class, key, error);
  if (!entry) return NULL;
  void *result = result_of(write_entry(class, key, entry));
  if (!result) throw_object(thread, error);
  return result;
}

/* What a snapshot tries ahead of need may yet succeed when it is needed (JVMS 5.4). */
static bool forgets_failures;
SNAPSHOT_HOOK(SNAPSHOT_PLANNED) { forgets_failures = true; } /* this VM is booted to be saved */

void *pool_cache_record(Thread *thread, Class *class, PoolKey key, const void *result) {
  if (!result) return forgets_failures ? NULL : record_pending_failure(thread, class, key);
  void *winner = pool_cache_record_now(class, key, result);
  if (!winner) pool_cache_rethrow(thread, class, key);
  return winner;
}
