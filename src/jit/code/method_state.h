/* What the compilers keep about a method that has bytecode, from its first call on. The record is
 * in the metadata of the method's class, and dies with it. A field that is filled in later is
 * published by a release store. */
#pragma once

#include "classfile/refmap/refmap.h"
#include "jit/code/code.h"

typedef struct MethodState {
  uint32_t invocation_count, back_edge_count;
  Bytecode bytecode;
  void *cells; /* its inline caches and branch counters: see cells.h */
  Code *baseline;
  Code *resumable; /* baseline code that deoptimization can enter anywhere; made on demand */
  RefMaps *maps;   /* made for the first collection that meets it, or its first jsr */
  struct Optimized *optimized; /* a list: see deopt/optimized.h */
  struct Failure *failures;    /* see speculation.h */
  struct TierHistory *history; /* see profile/history.h */
  uint16_t subroutine_count;
  bool profiles_branches;
  bool is_in_snapshot;
  bool checks_locks;    /* its monitors may be unbalanced: see frame_locks.h */
  bool has_reservation; /* of code space, for the resumable version */
} MethodState;

/* NULL if the method has not been compiled yet. */
static inline MethodState *method_state(const Method *method) {
  return meta_address(LOAD_ACQUIRE(&method->state));
}

bool method_has_code(const Method *method);

/* The reference maps, built on first use, even in a collection. NULL if the code is too complex. */
const RefMaps *method_maps(const Method *method, MethodState *state, ClassFileError *error);
