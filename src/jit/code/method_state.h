/* What the compilers keep about a method that has bytecode, from its first call on. */
#pragma once

#include "classfile/refmap/refmap.h"
#include "jit/code/code.h"

typedef struct MethodState {
  uint32_t invocation_count, back_edge_count;
  Bytecode bytecode;
  void *cells; /* see cells_layout */
  Code *baseline;
  Code *resumable;             /* made for the first deoptimization that needs it */
  RefMaps *maps;               /* made for the first collection that meets it, or its first jsr */
  struct Optimized *optimized; /* a list: see opt/optimized.h */
  struct Failure *failures;    /* see speculation.h */
  struct TierHistory *history; /* the tiering policy's, once it has heard of the method */
  uint16_t subroutine_count;
  bool profiles_branches;
  bool is_in_snapshot;
  bool checks_locks;    /* its monitors may be unbalanced: see frame_locks.h */
  bool has_reservation; /* of code space, for the resumable version */
} MethodState;

/* NULL if it has not run. */
static inline MethodState *method_state(const Method *method) {
  return meta_address(LOAD_ACQUIRE(&method->state));
}

bool method_has_code(const Method *method);

/* NULL, with the cause in `error`, if the code is beyond them. Safe during a collection. */
const RefMaps *method_maps(const Method *method, MethodState *state, ClassFileError *error);
