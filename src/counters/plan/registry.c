/* Hands out counter slots, which are indices into each thread's array ("bank") of counters, and
 * keeps a search tree of the named counters that programs create through tally.jar. */
#include "counters/plan/registry.h"

#include "base/os/address_space.h"
#include "base/sync/mutex.h"

#include <search.h>

/* Snapshots keep these. */
PERSISTENT static _Atomic CounterSlot next_slot = FIRST_ITEM_SLOT + ITEM_SLOTS;
PERSISTENT static _Atomic CounterSlot first_private = MACHINE_SLOT;

static Mutex named_lock = MUTEX(COUNTER_NAMES);
static void *named_tree;
static const NamedCounter *newest_named;
static uint32_t named_count;

static void check_room(void) {
  if ((int32_t)next_slot > (int32_t)first_private)
    fatal("the program needs more than %d counters", MACHINE_SLOT);
}

CounterSlot registry_reserve(uint32_t count) {
  CounterSlot first = atomic_fetch_add(&next_slot, count);
  check_room();
  return first;
}

CounterSlot registry_reserve_private(uint32_t count) {
  CounterSlot first = atomic_fetch_sub(&first_private, count) - count;
  check_room();
  return first;
}

CounterSlot registry_first_private(void) { return first_private; }

CounterSlot registry_end(void) { return MIN(atomic_load(&next_slot), (CounterSlot)BANK_SLOTS); }

static int compare_names(const void *left, const void *right) {
  const NamedCounter *a = left;
  const NamedCounter *b = right;
  int order = strcmp(a->group, b->group);
  return order ? order : strcmp(a->name, b->name);
}

static const NamedCounter *add_named(const char *group, const char *name) {
  if (named_count == MAX_NAMED_COUNTERS) return NULL;
  named_count++;
  NamedCounter *counter = checked_calloc(1, sizeof *counter);
  *counter = (NamedCounter){checked_strdup(group), checked_strdup(name),
                            registry_reserve(NAMED_SLOTS), newest_named};
  if (!tsearch(counter, &named_tree, compare_names)) fatal("out of native memory");
  STORE_RELEASE(&newest_named, counter);
  return counter;
}

const NamedCounter *registry_named(const char *group, const char *name) {
  NamedCounter key = {.group = group, .name = name};
  mutex_lock(&named_lock);
  const NamedCounter **found = tfind(&key, &named_tree, compare_names);
  const NamedCounter *counter = found ? *found : add_named(group, name);
  mutex_unlock(&named_lock);
  return counter;
}

const NamedCounter *registry_newest_named(void) { return LOAD_ACQUIRE(&newest_named); }
