/* The table of monitors' queues. It has a fixed number of stripes, each with a lock and with chains
 * that grow in number, as a million virtual threads may wait at as many monitors. */
#include "runtime/threads/monitor_queues.h"

enum { STRIPE_BITS = 8, FIRST_CHAIN_COUNT = 4 };

typedef struct Stripe {
  _Alignas(64) Mutex lock;
  uint32_t entry_count, chain_count;
  MonitorQueues **chains;
  MonitorQueues *spare; /* so that a contended monitor needs no allocation at each turn */
} Stripe;

static Stripe stripes[1 << STRIPE_BITS];

static uint64_t hash_of(const Object *object) { return (uintptr_t)object * 0x9e3779b97f4a7c15U; }

static Stripe *stripe_of(const Object *object) {
  return &stripes[hash_of(object) >> (64 - STRIPE_BITS)];
}

/* The link to the object's entry, or to the end of its chain. */
static MonitorQueues **link_to(const Stripe *stripe, const Object *object) {
  MonitorQueues **link = &stripe->chains[hash_of(object) >> 32 & (stripe->chain_count - 1)];
  while (*link && (*link)->object != object) link = &(*link)->next;
  return link;
}

static void rehash(Stripe *stripe, uint32_t chain_count) {
  MonitorQueues **old = stripe->chains;
  uint32_t old_count = stripe->chain_count;
  stripe->chains = (MonitorQueues **)checked_calloc(chain_count, sizeof(MonitorQueues *));
  stripe->chain_count = chain_count;
  for (uint32_t i = 0; i < old_count; i++) {
    for (MonitorQueues *entry = old[i], *next = NULL; entry; entry = next) {
      next = entry->next;
      entry->next = NULL;
      *link_to(stripe, entry->object) = entry;
    }
  }
  free((void *)old);
}

MonitorQueues *monitor_queues_lock(const Object *object) {
  Stripe *stripe = stripe_of(object);
  mutex_lock(&stripe->lock);
  if (stripe->entry_count == stripe->chain_count)
    rehash(stripe, MAX(2 * stripe->chain_count, (uint32_t)FIRST_CHAIN_COUNT));
  MonitorQueues **link = link_to(stripe, object);
  if (*link) return *link;
  *link = stripe->spare ?: checked_calloc(1, sizeof(MonitorQueues));
  **link = (MonitorQueues){.object = object};
  stripe->spare = NULL;
  STORE_RELAXED(&stripe->entry_count, stripe->entry_count + 1);
  return *link;
}

void monitor_queues_unlock(MonitorQueues *queues) {
  Stripe *stripe = stripe_of(queues->object);
  if (!queues->entering.first && !queues->entering_unmounted.first && !queues->waiting.first) {
    *link_to(stripe, queues->object) = queues->next;
    free(stripe->spare);
    stripe->spare = queues;
    STORE_RELAXED(&stripe->entry_count, stripe->entry_count - 1);
    if (stripe->chain_count > FIRST_CHAIN_COUNT && stripe->entry_count < stripe->chain_count / 8)
      rehash(stripe, stripe->chain_count / 2);
  }
  mutex_unlock(&stripe->lock);
}

bool monitor_queues_may_exist(const Object *object) {
  return LOAD_RELAXED(&stripe_of(object)->entry_count) > 0;
}

void monitor_queues_visit(void (*visit)(const MonitorQueues *queues, void *context),
                          void *context) {
  for (const Stripe *stripe = stripes; stripe < stripes + COUNT_OF(stripes); stripe++) {
    for (uint32_t i = 0; i < stripe->chain_count; i++) {
      for (const MonitorQueues *entry = stripe->chains[i]; entry; entry = entry->next)
        visit(entry, context);
    }
  }
}
