/* Optimized code, from its installation until it is freed. One lock guards it all, and is never
 * held across a safepoint.
 *
 * Code is retired when better code replaces it, or it has deoptimized too often: nothing leads to
 * it any more, but its frames go on. It is invalidated when an assumption breaks: then its frames
 * are deoptimized too. It is freed once a collection has found no frame in it.
 *
 * It holds its objects and classes strongly only while it has a frame, and ends when one of them
 * dies. */
#pragma once

#include "heap/host.h"
#include "jit/code/code.h"
#include "jit/deopt/assumptions.h"

typedef enum CompileMode {
  MODE_QUICK, /* inlines little, runs few passes, and keeps counting */
  MODE_FULL,
  MODE_PEAK, /* inlines far more, for the few methods that take most of a long run's time */
} CompileMode;

static inline const char *mode_name(CompileMode mode) {
  return (const char *const[]){"quick", "full", "peak"}[mode];
}

typedef struct Optimized {
  Code *code;
  Method *method;
  int32_t osr_bci;
  uint8_t mode; /* a CompileMode */
  bool is_retired, is_invalid;
  bool holds_young; /* it has constants that a minor collection must trace */
  bool needs_peak;  /* peak mode would inline more. This and the next line are hot_code.c's. */
  uint32_t sample_count, last_sample;
  _Atomic uint32_t deoptimizations;
  uint32_t last_seen; /* the last collection at which it had a frame, or was not yet retired */
  uint32_t epoch;     /* optimized_epoch when its compilation began */
  uint32_t handle_count, assumption_count, source_count;
  const Method **sources; /* its own method, and all that it may have inlined */
  Handle *handles;
  Object *_Atomic keeper; /* see optimized_keeper; held weakly */
  Assumption *assumptions;
  struct Optimized *next, **link; /* in one of optimized.c's two lists */
  struct Optimized *next_of_method;
} Optimized;

/* Makes calls, or the loop at `osr_bci`, lead to the code. It frees `optimized` and returns false
 * if there is no code, an assumption has broken meanwhile, or there is no room to deoptimize. */
bool optimized_install(Optimized *optimized);
/* `code` is of the kind CODE_OPTIMIZED. */
Optimized *optimized_of(const Code *code);
/* The method's current code, for NO_OSR or for a loop. It lasts until the next safepoint. */
Optimized *optimized_find(const Method *method, int32_t osr_bci);
/* Returns false if it was retired already. */
bool optimized_retire(Optimized *optimized);

/* For a frame that leaves the stack: an object that counts as a frame of the code for as long as it
 * is reachable. The caller has a frame of the code. May collect; NULL if the heap is full. */
Object *optimized_keeper(Thread *thread, Optimized *optimized);

/* Invalidates the code whose assumptions the new class breaks. May stop the world. */
void optimized_check_new_class(Thread *thread, Class *class);
/* Invalidates the code that was made from any method that `is_affected`, or all code if that is
 * NULL, and whatever is being compiled. The world is stopped. */
void optimized_invalidate_users(bool (*is_affected)(const Method *method, void *context),
                                void *context);
/* How often that has been called. */
uint32_t optimized_epoch(void);
/* How often the frames of invalid code have been sought on all stacks, which stops the world. */
extern uint32_t optimized_invalidation_count;
/* For each frame that a collection meets: keeps the code's constants and classes alive. */
void optimized_trace(const Code *code, Collection *collection);
void optimized_trace_roots(Collection *collection, uint32_t lag);
void optimized_sweep(Collection *collection);
