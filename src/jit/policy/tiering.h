/* The policy that hears from profiled code, and decides what to optimize, how, and when to give up.
 */
#pragma once

#include "runtime/metadata/class.h"

struct Compilation;
struct Optimized;

/* Nothing is optimized before this. */
void tiering_start(void);

/* The method in question is that of the newest frame. At a back edge, it is stopped at the target.
 */
void tiering_on_invocation(Thread *thread);
void tiering_on_back_edge(Thread *thread);
/* The newest frame is of quick code, and has just entered a method that was inlined in it. */
void tiering_on_inlined_invocation(Thread *thread);

/* What the quick mode's code counts in, apart from the baseline's profile, which must stay in
 * proportion with its branch counters. */
typedef struct QuickCounts {
  uint32_t invocations, back_edges;
  uint32_t inlined_invocations; /* wherever the method was inlined */
} QuickCounts;

QuickCounts *tiering_quick_counts(const Method *method);

/* `result` is NULL if nothing was installed. */
void tiering_on_compiled(const struct Compilation *c, const struct Optimized *result);
/* Code that was in use has been invalidated. Takes no lock of the optimizer's. */
void tiering_on_invalidation(const struct Optimized *optimized);
