/* Makes a resource run out on purpose, so that tests can walk through every failure path.
 *
 * Each place that asks for a resource is a point. With -Xtally:fail=RESOURCE, the points of that
 * resource are numbered from 1 as threads pass them, and `fail-count` of them fail, starting at
 * `fail-at`. All points are on slow paths, where they cost other runs one comparison. */
#pragma once

#include "base/base.h"

/*  name, the option's word, and what its points are */
#define RESOURCES(X)                                                             \
  X(HEAP, "heap")           /* each allocation of an object */                   \
  X(METADATA, "metadata")   /* each check for room in the metadata range */      \
  X(CODE, "code")           /* each installation of generated code */            \
  X(STACK, "stack")         /* each check of the stack's depth */                \
  X(THREADS, "threads")     /* each start of a native thread */                  \
  X(ADDRESSES, "addresses") /* each request for a mapping or a thread's stack */ \
  X(MALLOC, "malloc")       /* each allocation of C memory */

typedef enum Resource {
  RESOURCE_NONE,
#define X(name, word) RESOURCE_##name,
  RESOURCES(X)
#undef X
} Resource;

/* The resource whose points are being counted. */
extern _Atomic(Resource) failing_resource;

typedef struct FaultPlan {
  const char *resource; /* the option's word */
  uint64_t first_point, count;
} FaultPlan;

/* Starts to count points, unless that has begun. */
void fault_injection_start(FaultPlan given);
/* Counts a point of the failing resource, and says whether it is one that fails. */
bool fault_injection_pass_point(void);

/* Whether fast paths must be closed, so that every request for the resource reaches a point. */
static inline bool fault_is_planned(Resource resource) {
  return UNLIKELY(atomic_load_explicit(&failing_resource, memory_order_relaxed) == resource);
}

/* A point. If it returns true, the caller must act as if the resource had run out. */
static inline bool fault_is_injected(Resource resource) {
  return fault_is_planned(resource) && fault_injection_pass_point();
}
