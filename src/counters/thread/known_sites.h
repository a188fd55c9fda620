/* What a thread has learnt by walking its frames, for the runtime's frequent events. Where such an
 * event counts mostly depends only on the call that has led to the newest frame, so the answer is
 * kept under that call's return address. */
#pragma once

#include "base/hash.h"
#include "counters/table/counter_table.h"
#include "runtime/execution.h"

/* A return address, with how much code had been freed by then, as other code may take its place.
 * It is never 0. */
typedef uint64_t CallKey;

/* The key of the call that has made the thread's newest Java frame. Only jit/ can read frames, so
 * it implements these two. */
CallKey frames_newest_call(const Thread *thread);
/* Whether `frame` has made that call, and no other call has the same key. */
bool frames_made_newest_call(const Thread *thread, const JavaFrame *frame);

typedef struct KnownVariation {
  CallKey call;
  const CountPlan *callee;
  CounterSlot slot; /* NO_SLOT if it is not reported */
} KnownVariation;

/* An instruction at which the runtime's objects count. */
typedef struct AllocationSite {
  CountContext *context;
  CountPlan *plan;
  uint32_t bci;
} AllocationSite;

typedef struct KnownAllocation {
  CallKey call;
  CountContext *contexts[2]; /* the newest of the thread's, as the caller may have pushed one */
  AllocationSite site;
} KnownAllocation;

enum { KNOWN_SITE_BITS = 6 };

typedef struct KnownSites {
  KnownVariation variations[1 << KNOWN_SITE_BITS];
  KnownAllocation allocations[1 << KNOWN_SITE_BITS];
} KnownSites;

static inline uint32_t known_site_index(CallKey call) {
  return hash_to_bits((uint32_t)call, KNOWN_SITE_BITS);
}
